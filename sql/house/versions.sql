-- The desk's versions. One covers some orders, across their revisions, and each write checks only its own part.

create or replace function house.requirement_ids(p_order_ids bigint[]) returns bigint[]
language sql stable as $$
  select array(select id from house.requirement where order_id = any (p_order_ids))
$$;

-- A hold lapses with no audit row, so the third number is when the latest lapsed one did.
create or replace function house.version(p_requirement_ids bigint[]) returns text
language plpgsql stable as $$
declare
  v_now constant timestamptz := core.now();
begin
  return (
    select core.version('requirement', p_requirement_ids)
      || '-' || coalesce(ceil(date_part('epoch', max(held_until))), 0)::bigint
    from house.assignment
    where requirement_id = any (p_requirement_ids) and deleted_at is null and held_until <= v_now);
end $$;

create or replace function house.orders_version(p_order_ids bigint[]) returns text
language sql stable as $$
  select house.version(house.requirement_ids(p_order_ids))
$$;

-- A voided requirement shows nothing of its successors, so its version leaves them out.
create or replace function house.requirement_version(p_requirement house.requirement) returns text
language sql stable as $$
  select house.version(array(
    select id from house.requirement where order_id = p_requirement.order_id and id <= p_requirement.id))
$$;

create or replace function house.unseen(p_order_ids bigint[], p_version text) returns setof core.audit
language sql stable as $$
  select * from core.unseen('requirement', house.requirement_ids(p_order_ids), p_version)
$$;

-- Refuses if one of these commands has run on the orders since the version. `p_field` is what they change.
create or replace function house.check_not_since(
  p_order_ids bigint[], p_version text, p_op_types text[], p_field text
) returns void
language plpgsql stable as $$
begin
  perform core.fail_stale(change, array[p_field]) from (
    select u as change from house.unseen(p_order_ids, p_version) u
    where u.op_type = any (p_op_types) order by u.id desc limit 1
  ) latest;
end $$;
