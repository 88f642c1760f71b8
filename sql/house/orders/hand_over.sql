-- Handing all of one coordinator's work to another, as when someone leaves or falls ill.

-- What is still in a coordinator's hands. A finished order whose guests have left stays in their name.
create or replace function house.in_hand(p_owner_id bigint) returns setof house.requirement
language sql stable as $$
  select * from house.requirement r
  where r.claimer_id = p_owner_id and r.status <> 'VOIDED' and (
    r.status in ('PENDING', 'PROCESSING', 'REJECTED') or r.has_read_only_rows
    or r.status = 'FINALIZED' and r.end_date >= (select core.today())
    or r.order_id in (select order_id from house.task where status = 'OPEN'))
$$;

create or replace function house.groups_in_hand(p_owner_id bigint) returns setof house.tour_group
language sql stable as $$
  select * from house.tour_group
  where claimer_id = p_owner_id
    and (start_date >= (select core.today())
      or departure_code in (select departure_code from house.in_hand(p_owner_id)))
$$;

-- PostgreSQL's lock table is shared and small, so one call takes a batch, soonest first, and says what is left.
create or replace function house.hand_over(p_actor_id bigint, p_from_user_id bigint, p_to_user_id bigint, p_reason text)
returns jsonb
language plpgsql volatile as $$
declare
  v_most_orders constant integer := 500;
  v_detail constant jsonb :=
    jsonb_build_object('fromUserId', p_from_user_id, 'toUserId', p_to_user_id, 'reason', core.trimmed(p_reason));
  v_codes text[];
  v_code text;
  v_groups house.tour_group[];
  v_order_ids bigint[];
  v_moved_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'house.hand_over');
  perform core.required(p_from_user_id, 'fromUserId'), core.required(p_to_user_id, 'toUserId'),
    core.text_up_to(p_reason, 'reason', 200);
  if core.display_name(p_from_user_id) is null then
    perform core.fail('NOT_FOUND', 'fromUserId', p_from_user_id::text);
  end if;
  perform house.check_transfer(p_actor_id, true, p_from_user_id, 0, p_to_user_id, p_reason);

  v_codes := array(
    select departure_code from (
      select g.departure_code,
        sum((select count(*) + 1 from house.members(g))) over (order by g.start_date, g.id) as orders
      from house.groups_in_hand(p_from_user_id) g
    ) running
    where orders <= v_most_orders order by core.name_key(departure_code));
  foreach v_code in array v_codes loop
    perform house.lock_departure(v_code);
  end loop;
  v_groups := array(select g from house.groups_in_hand(p_from_user_id) g where g.departure_code = any (v_codes));

  v_order_ids := array(
    select order_id from house.in_hand(p_from_user_id) where departure_code is null
    order by start_date limit v_most_orders);
  v_order_ids := v_order_ids || array(
    select order_id from house.owned_task where status = 'OPEN' and owner_id = p_from_user_id limit v_most_orders);
  perform house.lock_orders(v_order_ids || array(select m.order_id from unnest(v_groups) g, house.members(g) m));

  with moved as (
    update house.requirement set claimer_id = p_to_user_id
    where order_id = any (v_order_ids) and status <> 'VOIDED' and claimer_id = p_from_user_id and departure_code is null
    returning id
  )
  select coalesce(array_agg(id), '{}') into v_moved_ids from moved;
  update house.task set fallback_owner_id = p_to_user_id
  where order_id = any (v_order_ids) and closed_at is null and fallback_owner_id = p_from_user_id;
  perform house.set_group_owner(g, p_to_user_id), house.record_for_group(p_actor_id, 'HAND_OVER', g, v_detail)
  from unnest(v_groups) g;
  perform core.record(p_actor_id, 'HAND_OVER', 'requirement', id, v_detail) from unnest(v_moved_ids) id;

  return jsonb_build_object('requirementCount', cardinality(v_moved_ids), 'groupCount', cardinality(v_groups),
    'remaining', (select count(*) from house.in_hand(p_from_user_id) where departure_code is null)
      + (select count(*) from house.groups_in_hand(p_from_user_id)));
end $$;
call core.expose('house.hand_over', '{SUPER_ADMIN}', 'Hand a coordinator''s orders, groups and tasks to another.');
