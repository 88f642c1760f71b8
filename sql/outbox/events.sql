-- What a domain's commands do with events. None of these checks a role or writes the audit trail: the command does.

-- 32 characters, the most that WeChat Pay takes. The id in front finds the event with no index of its own; the rest
-- keeps keys from being guessed, or met again by a partner after the database is restored.
create or replace function outbox.new_key(p_event_id bigint) returns text
language sql volatile as $$
  select lpad(to_hex(p_event_id), 12, '0') || encode(substr(uuid_send(gen_random_uuid()), 7), 'hex')
$$;

create or replace function outbox.id_in_key(p_key text) returns bigint
language sql immutable as $$
  select case when p_key ~ '^[0-9a-f]{32}$' then ('x' || left(p_key, 12))::bit(48)::bigint end
$$;

-- Returns the events' ids, in the order given. An event that exists already is counted, and its id returned.
-- Each array but the first may be null. `p_parent_ids` name the event that a cancellation, closure or refund undoes.
create or replace function outbox.enqueue_all(
  p_kind text, p_subject_ids bigint[], p_payloads jsonb[], p_partners text[] = null, p_occurrences text[] = null,
  p_due_ats timestamptz[] = null, p_parent_ids bigint[] = null
) returns bigint[]
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_partner text;
  v_ids bigint[];
begin
  select case when action = 'message' then 'sms' when action = 'email' then 'email'
    when action in ('open_payment', 'close_payment', 'refund') then 'payment' end
  into strict v_partner from outbox.kind where name = p_kind;

  with wanted as materialized (
    select nextval('outbox.event_id_seq') as id, w.*
    from unnest(p_subject_ids, p_payloads, p_partners, p_occurrences, p_due_ats, p_parent_ids)
      w (subject_id, payload, partner, occurrence, due_at, parent_id)
  ), made as (
    insert into outbox.event
      (id, kind, subject_id, occurrence, partner, key, parent_id, payload, amount, due_at, created_at)
    overriding system value
    select w.id, p_kind, w.subject_id, coalesce(w.occurrence, ''),
      coalesce(w.partner, v_partner, (select p.partner from outbox.event p where p.id = w.parent_id)),
      outbox.new_key(w.id), w.parent_id, coalesce(w.payload, '{}'), (w.payload ->> 'amount')::numeric,
      coalesce(w.due_at, v_now), v_now
    from wanted w
    on conflict (subject_id, kind, occurrence) do nothing
    returning id
  )
  select coalesce(array_agg(id order by id), '{}') into v_ids from made;

  if cardinality(v_ids) < cardinality(p_subject_ids) then
    with stored as (
      select e.id, w.place, e.id = any (v_ids) and w.place = min(w.place) over (partition by e.id) as is_new
      from unnest(p_subject_ids, p_occurrences) with ordinality w (subject_id, occurrence, place)
      join outbox.event e
        on (e.subject_id, e.kind, e.occurrence) = (w.subject_id, p_kind, coalesce(w.occurrence, ''))
    ), counted as (
      insert into outbox.duplicate (kind, event_id, at) select p_kind, id, v_now from stored where not is_new
    )
    select array_agg(id order by place) into v_ids from stored;
  end if;
  return v_ids;
end $$;

create or replace function outbox.enqueue(
  p_kind text, p_subject_id bigint, p_payload jsonb, p_partner text = null, p_occurrence text = '',
  p_due_at timestamptz = null, p_parent_id bigint = null
) returns bigint
language sql volatile as $$
  select (outbox.enqueue_all(p_kind, array[p_subject_id], array[p_payload], array[p_partner], array[p_occurrence],
    array[p_due_at], array[p_parent_id]))[1]
$$;

create or replace function outbox.locked_event(p_event_id bigint) returns outbox.event
language plpgsql volatile as $$
declare
  v_since constant timestamptz := clock_timestamp();
  v_event outbox.event;
begin
  select * into v_event from outbox.event where id = p_event_id for no key update skip locked;
  if not found then
    begin
      perform core.limit_wait();
      select * into v_event from outbox.event where id = p_event_id for no key update;
      perform core.count_wait(v_since);
    exception when lock_not_available or deadlock_detected then
      perform core.fail_busy(sqlstate);
    end;
  end if;
  return v_event;
end $$;

-- Whether the partner may have acted, with no proof either way.
create or replace function outbox.is_in_doubt(p_event outbox.event) returns boolean
language sql immutable as $$
  select p_event.status = 'PROCESSING' or p_event.outcome is not distinct from 'UNKNOWN'
$$;

-- The event is never sent from now on. Returns true if it definitely did not happen; if it is in doubt, it is still
-- looked up, and the domain hears how it ends.
create or replace function outbox.withdraw(p_event_id bigint) returns boolean
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.locked_event(p_event_id);
begin
  if v_event.status = 'SUCCESS' then
    return v_event.outcome is null or v_event.outcome in ('REFUSED', 'NOT_SENT');
  elsif outbox.is_in_doubt(v_event) then
    update outbox.event
    set withdrawn_at = coalesce(withdrawn_at, core.now()), status = replace(status, 'PENDING', 'QUARANTINED')
    where id = p_event_id;
    return false;
  end if;
  perform outbox.abandon(p_event_id, 'withdrawn');
  return true;
end $$;

-- Withdraws an event whose outcome no longer matters. It is not looked up again; an unknown outcome stays unknown.
create or replace function outbox.abandon(p_event_id bigint, p_reason text) returns void
language plpgsql volatile as $$
declare
  v_event constant outbox.event := outbox.locked_event(p_event_id);
begin
  if v_event.status <> 'SUCCESS' then
    update outbox.event
    set status = 'SUCCESS', due_at = null, ended_at = core.now(), withdrawn_at = coalesce(withdrawn_at, core.now()),
      outcome = case when outbox.is_in_doubt(v_event) then 'UNKNOWN' else outcome end
    where id = p_event_id;
    perform outbox.resolve_event_anomalies(p_event_id, 'WITHDRAWN', p_reason);
  end if;
end $$;

create or replace function outbox.look_up_soon(p_event_id bigint) returns void
language plpgsql volatile as $$
begin
  perform outbox.locked_event(p_event_id);
  update outbox.event set due_at = core.now()
  where id = p_event_id and (status = 'QUARANTINED' and outcome = 'UNKNOWN' or completion = 'AWAITED');
end $$;

-- A partner's words, fit to be stored and shown to any clerk.
create or replace function outbox.masked(p_text text) returns text
language sql immutable as $$
  select left(regexp_replace(regexp_replace(regexp_replace(regexp_replace(left(p_text, 2000),
    '((secret|token|password|signature|authorization|(access|api|secret)[_-]?key)["'']?\s*[:=]\s*["'']?'
      '(bearer |basic )?|bearer |whsec_)[^\s"'',&]+', '\1***', 'gi'),
    '[\w.+-]+@([\w-]+\.)', '***@\1', 'g'),
    '(?<!\d)(1\d\d)[ -]?\d{4}[ -]?(\d{4})(?!\d)', '\1****\2', 'g'),
    '\d{3,}(\d{4})', '****\1', 'g'), 500)
$$;

create or replace function outbox.log_attempt(p_event_id bigint, p_step text, p_result text, p_note text) returns void
language plpgsql volatile as $$
begin
  insert into outbox.attempt (event_id, at, step, result, note)
  values (p_event_id, core.now(), p_step, p_result, outbox.masked(p_note));
end $$;
