-- What a partner says later, when asked or in a callback. A finding is {found, reply, note}:
--
--   DONE          it happened
--   FAILED        it definitely did not
--   ALREADY_PAID  the payment that was to be closed has been paid
--   REPEATABLE    no proof, but the partner de-duplicates by our key, so the same call may be made again
--   UNKNOWN       no proof

-- Whether the money of an accepted payment or refund has moved: `p_reply` is {completion, amount, reference}.
create or replace function outbox.note_completion(p_event outbox.event, p_reply jsonb, p_note text) returns void
language plpgsql volatile as $$
declare
  v_completion text := p_reply ->> 'completion';
  v_amount constant numeric := (p_reply ->> 'amount')::numeric;
  v_is_refund constant boolean := p_event.parent_id is not null;
begin
  if v_completion = 'ABORTED' and v_is_refund
    and not exists (select from outbox.anomaly where event_id = p_event.id and type = 'REFUND_ABORTED')
  then
    perform outbox.open_event_anomaly(p_event, 'REFUND_ABORTED',
      jsonb_build_object('partnerStatus', p_reply -> 'partner_status', 'reference', p_reply -> 'reference'));
  end if;

  if p_event.completion is null or p_event.completion = 'COMPLETED' or v_completion = 'AWAITED'
    or v_completion = 'ABORTED' and p_event.completion <> 'AWAITED'
    -- Only the right amount ends a dispute, not a report that names none.
    or p_event.completion = 'DISPUTED' and v_amount is distinct from p_event.amount
  then
    return;
  elsif v_completion = 'COMPLETED' and v_amount <> p_event.amount then
    v_completion := 'DISPUTED';
    perform outbox.open_event_anomaly(p_event, 'WRONG_AMOUNT',
      jsonb_build_object('reportedAmount', v_amount, 'reference', p_reply -> 'reference'));
  else
    perform outbox.resolve_event_anomalies(p_event.id, v_completion, p_note,
      case v_completion when 'COMPLETED' then '{WRONG_AMOUNT,REFUND_ABORTED}'::text[] end || '{REFUND_OVERDUE}');
    perform outbox.tell(p_event, v_completion);
  end if;

  update outbox.event
  set completion = v_completion, due_at = null, ended_at = core.now(),
    reply = reply || jsonb_strip_nulls(jsonb_build_object('reference', p_reply -> 'reference'))
  where id = p_event.id;
end $$;

-- The domain hears of the payment first, and then that it could not be closed.
create or replace function outbox.refuse_to_close(p_event outbox.event, p_reply jsonb) returns void
language plpgsql volatile as $$
begin
  perform outbox.apply_finding(outbox.locked_event(p_event.parent_id),
    jsonb_build_object('found', 'DONE', 'reply', p_reply, 'note', 'found paid while it was being closed'));
  update outbox.event set reply = '{"paid": true}' where id = p_event.id;
  perform outbox.give_up(p_event, 'REFUSED', 'it has been paid', 'REFUSED');
end $$;

-- Acts on proof. Returns false if the finding is none.
create or replace function outbox.apply_finding(p_event outbox.event, p_finding jsonb) returns boolean
language plpgsql volatile as $$
declare
  v_found constant text := p_finding ->> 'found';
  v_note constant text := coalesce(p_finding ->> 'note', 'the partner''s records show it');
  v_is_suspended constant boolean := p_event.status = 'QUARANTINED' and p_event.outcome = 'UNKNOWN';
begin
  if v_found = 'DONE' and p_event.accepted_at is null then
    perform outbox.accept(p_event, p_finding -> 'reply', v_note);
  elsif v_found = 'DONE' then
    perform outbox.note_completion(p_event, p_finding -> 'reply', v_note);
  elsif v_found = 'FAILED' and p_event.completion is not null then
    perform outbox.note_completion(p_event, '{"completion": "ABORTED"}', v_note);
  elsif v_found = 'FAILED' and v_is_suspended then
    -- Never while a call is in flight: the record may be of an earlier try.
    perform outbox.fail(p_event, 'REFUSED', v_note);
  elsif v_found = 'ALREADY_PAID' and v_is_suspended then
    perform outbox.refuse_to_close(p_event, p_finding -> 'reply');
  else
    return false;
  end if;
  return true;
end $$;

-- A look-up that a person asked for, made between two transactions. Returns ACCEPTED, FAILED or UNKNOWN.
create or replace function outbox.record_lookup(p_event_id bigint, p_finding jsonb) returns text
language plpgsql volatile as $$
declare
  v_event outbox.event := outbox.locked_event(p_event_id);
begin
  if v_event.status <> 'SUCCESS' and outbox.is_in_doubt(v_event)
    and (v_event.id, v_event.tries) = ((p_finding ->> 'eventId')::bigint, (p_finding ->> 'try')::integer)
  then
    perform outbox.log_attempt(p_event_id, 'LOOK_UP', p_finding ->> 'found', p_finding ->> 'note');
    if not outbox.apply_finding(v_event, p_finding) then
      update outbox.event set last_error = outbox.masked(p_finding ->> 'note') where id = p_event_id;
    end if;
    perform outbox.deliver_now(v_event.subject_id);
    select * into v_event from outbox.event where id = p_event_id;
  end if;
  return case when v_event.outcome = 'ACCEPTED' then 'ACCEPTED'
    when outbox.is_in_doubt(v_event) then 'UNKNOWN' else 'FAILED' end;
end $$;

-- A week on, nobody will pay an open payment, and a refund that is still under way needs a person.
create or replace function outbox.keep_following(p_event outbox.event) returns void
language plpgsql volatile as $$
begin
  update outbox.event set lookups = lookups + 1, due_at = outbox.next_due(p_event, lookups + 2) where id = p_event.id;
  if p_event.accepted_at > core.now() - interval '7 days' then
    return;
  elsif p_event.parent_id is null then
    update outbox.event set due_at = null, ended_at = core.now() where id = p_event.id;
  elsif not exists (select from outbox.anomaly where event_id = p_event.id and type = 'REFUND_OVERDUE') then
    perform outbox.open_event_anomaly(p_event, 'REFUND_OVERDUE', '{}');
  end if;
end $$;

create or replace function outbox.conclude_scheduled_lookup(p_event outbox.event, p_finding jsonb) returns void
language plpgsql volatile as $$
declare
  v_found constant text := p_finding ->> 'found';
  v_record_only constant boolean := core.setting('outbox.patrol_record_only')::boolean;
  v_note constant text := case when v_record_only
    then concat_ws(': ', 'recorded only', v_found, p_finding ->> 'note') else p_finding ->> 'note' end;
begin
  if p_event.completion = 'AWAITED' then
    if outbox.apply_finding(p_event, p_finding) and p_finding #>> '{reply,completion}' is distinct from 'AWAITED' then
      perform outbox.log_attempt(p_event.id, 'LOOK_UP', v_found, p_finding ->> 'note');
    else
      perform outbox.keep_following(p_event);
    end if;
    return;
  elsif (p_event.status, p_event.outcome, p_event.tries)
    is distinct from ('QUARANTINED', 'UNKNOWN', (p_finding ->> 'try')::integer)
  then
    return;
  end if;

  perform outbox.log_attempt(p_event.id, 'LOOK_UP', v_found, v_note);
  if not v_record_only then
    if outbox.apply_finding(p_event, p_finding) then
      return;
    elsif v_found = 'REPEATABLE' and p_event.withdrawn_at is null and p_event.failures <= outbox.budget(p_event) then
      update outbox.event set status = 'PENDING', due_at = core.now() where id = p_event.id;
      return;
    elsif p_event.failures + p_event.lookups > outbox.budget(p_event) then
      perform outbox.exhaust(p_event);
    end if;
  end if;

  update outbox.event
  set lookups = lookups + 1, last_error = outbox.masked(v_note), due_at = case
    when not exists (
      select from outbox.anomaly
      where event_id = p_event.id and type = 'OUTCOME_UNKNOWN' and tier = 'MANUAL' and resolved_at is null)
    then outbox.next_due(p_event, failures + lookups + 1) end
  where id = p_event.id;
end $$;

-- A callback whose signature the server has checked. `p_action` is open_payment or refund.
create or replace function outbox.hear_callback(p_action text, p_key text, p_finding jsonb) returns void
language plpgsql volatile as $$
declare
  v_event outbox.event;
begin
  perform core.begin_as_system();
  v_event := outbox.locked_event(outbox.id_in_key(p_key));
  perform from outbox.kind where name = v_event.kind and action = p_action and v_event.key = p_key;
  if not found then
    perform outbox.open_anomaly('STRAY_CALLBACK', 'callback', 0,
      jsonb_build_object('action', p_action, 'key', left(p_key, 64), 'found', p_finding -> 'found',
        'reference', p_finding #> '{reply,reference}'),
      (p_finding #>> '{reply,amount}')::numeric, left(p_key, 64));
  elsif outbox.apply_finding(v_event, p_finding) then
    perform outbox.log_attempt(id, 'CALLBACK', completion, p_finding ->> 'note')
    from outbox.event where id = v_event.id and completion is distinct from v_event.completion;
    perform outbox.deliver_now(v_event.subject_id);
  end if;
end $$;
call core.run_as_command('outbox.hear_callback(text, text, jsonb)');
