-- Opening and closing anomalies, for the outbox itself and for the domains. People use ledger.sql.

create or replace function outbox.open_anomaly(
  p_type text, p_subject_kind text, p_subject_id bigint, p_evidence jsonb, p_amount numeric = null,
  p_detail_key text = '', p_event outbox.event = null
) returns bigint
language plpgsql volatile as $$
declare
  v_type outbox.anomaly_type;
  v_kind outbox.kind;
  v_anomaly outbox.anomaly;
begin
  select * into strict v_type from outbox.anomaly_type where name = p_type;
  select * into v_kind from outbox.kind where name = p_event.kind;

  insert into outbox.anomaly as a
    (type, subject_kind, subject_id, detail_key, event_id, severity, roles, tier, evidence, amount, opened_at)
  values (p_type, p_subject_kind, p_subject_id, p_detail_key, p_event.id,
    -- Trouble with money or with a booking is critical, whatever its type. An alert that failed must raise no other.
    case when v_kind.subject_kind = 'alert' then 'HYGIENE'
      when v_kind.action in ('reserve', 'cancel_reservation', 'open_payment', 'close_payment', 'refund') then 'CRITICAL'
      else v_type.severity end,
    '{SUPER_ADMIN}' || v_type.roles || v_kind.roles,
    case p_type when 'OUTCOME_UNKNOWN' then 'REPLAY' else 'MANUAL' end,
    coalesce(p_evidence, '{}'), p_amount, core.now())
  on conflict (subject_id, type, subject_kind, detail_key) where resolved_at is null do update
  set (evidence, amount, occurrences) = (excluded.evidence, excluded.amount, a.occurrences + 1)
  returning * into v_anomaly;

  if v_type.alerts and v_anomaly.severity <> 'HYGIENE' and v_anomaly.alerted_at is null then
    update outbox.anomaly set alerted_at = core.now() where id = v_anomaly.id;
    perform outbox.alert(v_type.title_zh, jsonb_build_object('anomalyId', v_anomaly.id::text, 'type', p_type,
      'severity', v_anomaly.severity, 'subjectKind', p_subject_kind, 'subjectId', p_subject_id::text,
      'amount', p_amount, 'evidence', p_evidence), 'anomaly ' || v_anomaly.id);
  end if;
  return v_anomaly.id;
end $$;

-- The trouble has gone away by itself.
create or replace function outbox.resolve_anomaly(
  p_type text, p_subject_kind text, p_subject_id bigint, p_note text, p_detail_key text = ''
) returns void
language plpgsql volatile as $$
begin
  update outbox.anomaly
  set (resolved_at, resolved_by, resolution, resolution_reason) = (core.now(), outbox.actor(), 'CLEARED', p_note)
  where (subject_id, type, subject_kind, detail_key) = (p_subject_id, p_type, p_subject_kind, p_detail_key)
    and resolved_at is null;
end $$;

create or replace function outbox.actor() returns bigint
language sql stable as $$
  select coalesce(nullif(current_setting('holdfast.actor_id', true), '')::bigint, core.system_actor())
$$;

-- An event's anomalies change only under the lock of its row.
create or replace function outbox.open_event_anomaly(p_event outbox.event, p_type text, p_evidence jsonb) returns void
language plpgsql volatile as $$
begin
  perform outbox.open_anomaly(p_type, k.subject_kind, p_event.subject_id,
    jsonb_strip_nulls(jsonb_build_object('partner', p_event.partner, 'key', p_event.key, 'tries', p_event.tries)
      || p_evidence),
    p_event.amount, p_event.id::text, p_event)
  from outbox.kind k where k.name = p_event.kind;
end $$;

create or replace function outbox.resolve_event_anomalies(
  p_event_id bigint, p_resolution text, p_reason text,
  p_types text[] = '{OUTCOME_UNKNOWN,RETRIES_EXHAUSTED,NO_PARTNER}'
) returns void
language plpgsql volatile as $$
begin
  update outbox.anomaly
  set (resolved_at, resolved_by, resolution, resolution_reason)
    = (core.now(), outbox.actor(), p_resolution, outbox.masked(p_reason))
  where event_id = p_event_id and type = any (p_types) and resolved_at is null;
end $$;
