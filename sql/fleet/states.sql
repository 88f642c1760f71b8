-- The fleet's tables change only through its commands, under one lock, and only along these moves.

call core.guard('fleet.driver', 'Call fleet.create_driver or fleet.update_driver.');
call core.guard('fleet.vehicle', 'Call fleet.create_vehicle or fleet.update_vehicle.');
call core.guard('fleet.assignment_group', 'Call fleet.hold, fleet.reassign, fleet.record_call or fleet.cancel.');
call core.guard('fleet.hold_notification', 'Call fleet.hold, fleet.reassign or fleet.record_call.');
call core.guard('fleet.hold_notification_retry_attempt', 'Call fleet.retry_notice.');
call core.keep_append_only('fleet.hold_notification_retry_attempt');

call core.define_machine('fleet.assignment_group', array[
  ['HOLDING', 'accept', 'ACCEPTED'],
  ['HOLDING', 'decline', 'DECLINED'],
  ['HOLDING', 'expire', 'EXPIRED'],
  ['HOLDING', 'cancel', 'CANCELLED'],
  ['ACCEPTED', 'reassign', 'HOLDING'],
  ['ACCEPTED', 'cancel', 'CANCELLED'],
  ['DECLINED', 'reassign', 'HOLDING'],
  ['DECLINED', 'cancel', 'CANCELLED'],
  ['EXPIRED', 'reassign', 'HOLDING'],
  ['EXPIRED', 'cancel', 'CANCELLED']
]);

create or replace function fleet.managers() returns text[]
language sql immutable as $$
  select array['VEHICLE_MANAGER']
$$;

-- One lock for the whole fleet. Its commands are short and come at the pace of people, and two holds that met in an
-- exclusion constraint could deadlock. Only outbox rows are locked after it.
create or replace function fleet.lock() returns void
language sql volatile as $$
  select core.lock('fleet:write', 0)
$$;

-- A hold is expired from its deadline on, even before fleet.expire_holds has written so.
-- Declared stable, so that the planner can filter inside the views that use it.
create or replace function fleet.status_now(p_group fleet.assignment_group) returns text
language plpgsql stable as $$
begin
  return case when p_group.status = 'HOLDING' and p_group.expires_at <= core.now() then 'EXPIRED'
    else p_group.status end;
end $$;

create or replace function fleet.is_live(p_group fleet.assignment_group) returns boolean
language sql stable as $$
  select fleet.status_now(p_group) in ('HOLDING', 'ACCEPTED')
$$;

create or replace function fleet.find_group(p_group_id bigint) returns fleet.assignment_group
language plpgsql stable as $$
declare
  v_group fleet.assignment_group;
begin
  select * into v_group from fleet.assignment_group where id = p_group_id;
  if not found then
    perform core.fail('NOT_FOUND', 'assignmentGroupId', core.required(p_group_id, 'assignmentGroupId')::text);
  end if;
  return v_group;
end $$;

-- For an audit row: what an answer, or a call without one, changes.
create or replace function fleet.answer_changes(p_answer text) returns jsonb
language sql immutable as $$
  select jsonb_build_object('changed', array[
    case p_answer when 'ACCEPTED' then 'holdAccepted' when 'DECLINED' then 'holdDeclined' else 'holdCall' end])
$$;

-- Refuses if the hold was reassigned or moved, or its driver was phoned or has answered, since the version. An expiry,
-- and what became of the notice, take nothing from anybody.
create or replace function fleet.check_version(p_group fleet.assignment_group, p_version text) returns void
language plpgsql stable as $$
begin
  perform core.fail_stale(change, array[(change).detail #>> '{changed,0}'],
    p_who => (select name from fleet.driver where id = p_group.driver_id and (change).op_type = 'ANSWER_HOLD'))
  from (
    select u as change from core.unseen('assignment_group', array[p_group.id], p_version) u
    where u.detail ? 'changed' order by u.id desc limit 1
  ) latest;
end $$;

create or replace function fleet.check_generation(p_group fleet.assignment_group, p_generation bigint) returns void
language sql volatile as $$
  select core.fail('STALE_GENERATION', p_generation::text, p_group.generation::text)
  where p_generation <> p_group.generation
$$;
