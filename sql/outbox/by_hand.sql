-- A person's word on an event. It takes the same path as a partner's.

-- Queues an event that has definitely failed, with a whole budget if it had none left. Otherwise returns false.
create or replace function outbox.retry(p_event_id bigint, p_actor_id bigint, p_reason text, p_attempt_id text = null)
returns boolean
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.locked_event(p_event_id);
begin
  if (v_event.status in ('PENDING', 'QUARANTINED') and v_event.outcome in ('REFUSED', 'NOT_SENT')) is not true then
    return false;
  end if;
  update outbox.event
  set status = 'PENDING', outcome = null, due_at = core.now(), lookups = 0, exhausted = false,
    failures = case when status = 'PENDING' then failures else 0 end,
    last_replay_attempt_id = p_attempt_id, last_replay_reason = p_reason, last_replayed_by = p_actor_id,
    last_replayed_at = core.now()
  where id = p_event_id;
  perform outbox.log_attempt(p_event_id, 'PERSON', 'RETRY', p_reason),
    outbox.resolve_event_anomalies(p_event_id, 'RETRY', p_reason);
  return true;
end $$;

-- ACCEPTED: it happened, or the person did it. REFUSED: it did not, and is not to. Returns false if it had ended.
create or replace function outbox.record_by_hand(
  p_event_id bigint, p_actor_id bigint, p_outcome text, p_reason text, p_reference text = null
) returns boolean
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.locked_event(p_event_id);
begin
  if v_event.status = 'SUCCESS' then
    return false;
  end if;

  perform outbox.log_attempt(p_event_id, 'PERSON', core.one_of(p_outcome, 'outcome', '{ACCEPTED,REFUSED}'),
    core.display_name(p_actor_id) || ': ' || p_reason);
  if p_outcome = 'ACCEPTED' then
    perform outbox.accept(v_event, jsonb_strip_nulls(jsonb_build_object('reference', p_reference, 'byHand', true,
      'completion', case action when 'open_payment' then 'AWAITED' when 'refund' then 'COMPLETED' end)), p_reason)
    from outbox.kind where name = v_event.kind;
  elsif v_event.status = 'PROCESSING' then
    perform core.fail('EVENT_IN_FLIGHT');
  else
    perform outbox.give_up(v_event, 'REFUSED', p_reason, 'REFUSED');
  end if;
  perform outbox.deliver_now(v_event.subject_id);
  return true;
end $$;

-- The anomaly was read before the event was locked, and the worker may have resolved it since.
create or replace function outbox.event_to_settle(p_anomaly outbox.anomaly) returns outbox.event
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.locked_event(p_anomaly.event_id);
begin
  perform core.fail('ANOMALY_RESOLVED', resolution) from outbox.anomaly
  where id = p_anomaly.id and resolved_at is not null;
  if v_event.status = 'PROCESSING' then
    perform core.fail('EVENT_IN_FLIGHT');
  end if;
  return v_event;
end $$;

-- RETRY is the person's word that it did not happen, and is to be sent again.
create or replace function outbox.settle_event(
  p_actor_id bigint, p_anomaly outbox.anomaly, p_outcome text, p_reason text, p_reference text
) returns void
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.event_to_settle(p_anomaly);
begin
  if p_outcome <> 'RETRY' then
    perform outbox.record_by_hand(v_event.id, p_actor_id, p_outcome, p_reason, p_reference);
  elsif v_event.withdrawn_at is not null then
    perform outbox.give_up(v_event, 'NOT_SENT', p_reason, 'WITHDRAWN'), outbox.deliver_now(v_event.subject_id);
  else
    update outbox.event set outcome = 'NOT_SENT' where id = v_event.id and outcome = 'UNKNOWN';
    perform outbox.retry(v_event.id, p_actor_id, p_reason);
  end if;
end $$;

-- ACCEPTED: the right amount has moved after all.
create or replace function outbox.settle_money(
  p_actor_id bigint, p_anomaly outbox.anomaly, p_outcome text, p_reason text, p_reference text
) returns void
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.event_to_settle(p_anomaly);
begin
  perform outbox.log_attempt(v_event.id, 'PERSON', p_outcome, core.display_name(p_actor_id) || ': ' || p_reason);
  if p_outcome = 'ACCEPTED' then
    perform outbox.note_completion(v_event,
      jsonb_build_object('completion', 'COMPLETED', 'amount', v_event.amount, 'reference', p_reference), p_reason);
    perform outbox.deliver_now(v_event.subject_id);
  end if;
end $$;
