-- A manager's retry of a notice. It never sends: it queues the same event again, and only after a definite failure.
--
-- The server calls fleet.begin_look_up, reads the partner's log if that says so, and calls fleet.retry_notice with
-- what it found. Called alone, as from psql, fleet.retry_notice leaves an ambiguous notice to the worker's look-up.

-- 100503 with no wait, here or in the server.
create or replace function fleet.fail_retry_under_way() returns void
language sql volatile as $$
  select core.raise('BUSY', '{}', '{"waitMs": 0, "deadlock": false}')
$$;

-- The refusals that come before a recorded result. Returns whether there is one.
create or replace function fleet.retry_is_recorded(p_group_id bigint, p_generation bigint, p_attempt_id text)
returns boolean
language plpgsql stable as $$
declare
  v_group constant fleet.assignment_group := fleet.find_group(p_group_id);
begin
  perform fleet.check_generation(v_group, p_generation);
  if v_group.status = 'CANCELLED' then
    perform core.fail('HOLD_CANCELLED');
  end if;
  perform core.fail('NO_HOLD_NOTICE') from fleet.notice_state
  where assignment_group_id = p_group_id and delivery_status = 'NOT_FOUND';
  return exists (
    select from fleet.hold_notification_retry_attempt
    where (assignment_group_id, generation, attempt_id) = (p_group_id, p_generation, p_attempt_id));
end $$;

-- Checks a retry, and locks its notice unless its result is recorded already. Returns whether there is work to do.
create or replace function fleet.admit_retry(
  p_group_id bigint, p_generation bigint, p_attempt_id text, p_reason text, p_lease uuid
) returns boolean
language plpgsql volatile as $$
declare
  v_attempt_id constant text := core.required_text(p_attempt_id, 'attemptId', 64);
begin
  perform core.required_text(p_reason, 'reason', 200), core.required(p_generation, 'notificationGeneration');
  if fleet.retry_is_recorded(p_group_id, p_generation, v_attempt_id) then
    return false;
  elsif not core.try_lock('fleet:retry', p_group_id) then
    perform fleet.fail_retry_under_way();
  end if;
  perform fleet.lock_holds();
  if fleet.retry_is_recorded(p_group_id, p_generation, v_attempt_id) then
    return false;
  end if;
  perform fleet.fail_retry_under_way() from fleet.hold_notification
  where (assignment_group_id, generation) = (p_group_id, p_generation)
    and look_up_until > core.now() and look_up_until <= core.now() + interval '30 seconds'
    and look_up_lease is distinct from p_lease;
  return true;
end $$;

-- Returns {eventId, lease} if the partner's log must be read first, else null. A refusal is null too: it is
-- fleet.retry_notice's to give, after any reply stored under an Idempotency-Key.
create or replace function fleet.begin_look_up(
  p_actor_id bigint, p_group_id bigint, p_generation bigint, p_attempt_id text, p_reason text
) returns jsonb
language plpgsql volatile as $$
declare
  -- Here, where the handler below does not reach: a wrong role is refused.
  v_role constant text := core.begin_command(p_actor_id, 'fleet.begin_look_up');
  v_look_up jsonb;
begin
  perform from fleet.notice_state where assignment_group_id = p_group_id and delivery_status = 'AMBIGUOUS';
  if not found then
    return null;
  elsif fleet.admit_retry(p_group_id, p_generation, p_attempt_id, p_reason, null) then
    -- The lease ends by itself if this server dies. One that ends early is harmless: the state is checked again.
    update fleet.hold_notification
    set look_up_lease = gen_random_uuid(), look_up_until = core.now() + interval '30 seconds'
    where (assignment_group_id, generation) = (p_group_id, p_generation)
    returning jsonb_build_object('eventId', outbox_event_id, 'lease', look_up_lease) into v_look_up;
  end if;
  return v_look_up;
exception when sqlstate 'HF000' then
  if starts_with(sqlerrm, '100503') then
    raise;
  end if;
  return null;
end $$;
call core.expose('fleet.begin_look_up', fleet.managers(), 'The first step of a retry, which only the server takes.',
  p_server_only => true);

create or replace function fleet.retry_notice(
  p_actor_id bigint, p_group_id bigint, p_generation bigint, p_attempt_id text, p_reason text,
  p_lease text = null, p_finding jsonb = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_attempt_id constant text := core.trimmed(p_attempt_id);
  v_reason constant text := core.trimmed(p_reason);
  v_notice fleet.notice_state;
  v_was_ambiguous boolean;
  v_status text;
begin
  perform core.begin_command(p_actor_id, 'fleet.retry_notice');
  if not fleet.admit_retry(p_group_id, p_generation, p_attempt_id, p_reason, p_lease::uuid) then
    return fleet.notice_json(p_group_id, v_attempt_id);
  end if;

  select * into v_notice from fleet.notice_state where assignment_group_id = p_group_id;
  v_was_ambiguous := p_lease is not null or v_notice.delivery_status = 'AMBIGUOUS';
  update fleet.hold_notification set look_up_lease = null, look_up_until = null where id = v_notice.notice_id;
  -- This also locks the event, so the worker cannot move it between the next read and the decision.
  perform outbox.record_lookup(v_notice.outbox_event_id, p_finding);
  select * into v_notice from fleet.notice_state where assignment_group_id = p_group_id;

  v_status := case
    when v_notice.can_retry then 'ACCEPTED'
    when v_notice.delivery_status = 'AMBIGUOUS' then 'AMBIGUOUS'
    when v_notice.delivery_status = 'SENT' and v_was_ambiguous then 'SUCCEEDED'
    else 'REJECTED'
  end;
  if v_status = 'ACCEPTED' then
    perform outbox.retry(v_notice.outbox_event_id, p_actor_id, v_reason, v_attempt_id);
  elsif v_status = 'AMBIGUOUS' and p_lease is null then
    perform outbox.look_up_soon(v_notice.outbox_event_id);
  end if;

  insert into fleet.hold_notification_retry_attempt
    (assignment_group_id, generation, attempt_id, status, result_note, reason, operator_id, created_at)
  values (p_group_id, p_generation, v_attempt_id, v_status,
    case v_notice.delivery_status
      when 'FAILED' then '已重新排队,将沿用原通知发送'
      when 'AMBIGUOUS' then '仍无法确认是否已发出,本次没有重发'
      when 'SENT' then '通知已经发出,无需重发'
      when 'PENDING' then '通知正在排队,无需重试'
      when 'INVALIDATED' then '通知已失效,不再发送'
    end || case when v_notice.paused then '。短信发送已暂停,恢复后才会发出' else '' end, v_reason, p_actor_id, core.now());
  perform core.record(p_actor_id, 'RETRY_NOTICE', 'assignment_group', p_group_id, jsonb_build_object(
    'generation', p_generation, 'attemptId', v_attempt_id, 'outcome', v_status, 'note', v_reason));
  return fleet.notice_json(p_group_id, v_attempt_id);
end $$;
call core.expose('fleet.retry_notice', fleet.managers(),
  'Queue a failed notice again, or check an ambiguous one. The same attemptId always gives the same result.');
