-- A hold whose order has moved: its days are kept, or changed.

create or replace function fleet.check_order_dates(p_order house.requirement, p_seen_from date, p_seen_to date)
returns void
language sql volatile as $$
  select core.fail('ORDER_DATES_DIFFER', to_char(p_order.start_date, 'YYYY-MM-DD'),
    to_char(p_order.end_date, 'YYYY-MM-DD'))
  where (p_order.start_date, p_order.end_date) <> (p_seen_from, p_seen_to)
$$;

-- It takes the dates that the manager saw, in place of a version: a revise is not in the hold's audit trail.
create or replace function fleet.keep_dates(p_actor_id bigint, p_group_id bigint, p_order_from date, p_order_to date)
returns void
language plpgsql volatile as $$
declare
  v_group fleet.assignment_group;
begin
  perform core.begin_command(p_actor_id, 'fleet.keep_dates');
  perform core.required(p_order_from, 'orderFrom'), core.required(p_order_to, 'orderTo');
  v_group := fleet.locked_group(p_group_id);
  if v_group.order_id is null then
    perform core.fail('HOLD_HAS_NO_ORDER');
  end if;
  perform fleet.check_order_dates(r, p_order_from, p_order_to)
  from house.requirement r where order_id = v_group.order_id and status <> 'VOIDED';

  update fleet.assignment_group set (order_first_day, order_last_day) = (p_order_from, p_order_to)
  where id = p_group_id;
  perform core.record(p_actor_id, 'KEEP_HOLD_DATES', 'assignment_group', p_group_id,
    jsonb_build_object('orderFrom', p_order_from, 'orderTo', p_order_to));
end $$;
call core.expose('fleet.keep_dates', fleet.managers(),
  'Say that a hold''s days are still right for its order''s new dates, which takes its flag away.');

-- The new days answer the order's dates as they are now, so the caller may say which it saw.
create or replace function fleet.change_dates(
  p_actor_id bigint, p_group_id bigint, p_from date, p_to date, p_expires_at timestamptz = null,
  p_order_from date = null, p_order_to date = null, p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_group fleet.assignment_group;
  v_order house.requirement;
  v_change text;
begin
  perform core.begin_command(p_actor_id, 'fleet.change_dates');
  perform core.check_date_range(p_from, p_to, 366);
  v_group := fleet.locked_group(p_group_id);
  perform fleet.check_version(v_group, p_version);
  select * into v_order from house.requirement where order_id = v_group.order_id and status <> 'VOIDED';
  perform fleet.check_order_dates(v_order, p_order_from, p_order_to);
  if (v_group.first_day, v_group.last_day) = (p_from, p_to) then
    perform core.fail('HOLD_DAYS_SAME');
  end if;

  v_change := format('%s – %s → %s – %s', to_char(v_group.first_day, 'MM-DD'), to_char(v_group.last_day, 'MM-DD'),
    to_char(p_from, 'MM-DD'), to_char(p_to, 'MM-DD'));
  select p_from, p_to, fleet.deadline(p_expires_at, p_to), v_order.start_date, v_order.end_date
  into v_group.first_day, v_group.last_day, v_group.expires_at, v_group.order_first_day, v_group.order_last_day;
  return fleet.start_generation(p_actor_id, 'CHANGE_HOLD_DATES', fleet.renew(v_group),
    jsonb_build_object('changed', array['holdDays'], 'from', p_from, 'to', p_to, 'note', v_change));
end $$;
call core.expose('fleet.change_dates', fleet.managers(),
  'Move a hold to other days, and ask its driver anew. It starts a generation with a notice of its own.');
