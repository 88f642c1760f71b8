create or replace view outbox.violations (invariant, subject, detail) as
select 'quarantined_event_has_anomaly', format('event %s', id),
  format('%s is quarantined as %s, but no anomaly is open for it', kind, outcome)
from outbox.event e
where status = 'QUARANTINED' and ended_at is null
  and not exists (select from outbox.anomaly a where a.event_id = e.id and a.resolved_at is null)
union all
select 'ended_event_is_not_suspended', format('event %s', e.id),
  format('it has ended as %s, but anomaly %s still shows it as %s', e.outcome, a.id, a.type)
from outbox.anomaly a join outbox.event e on e.id = a.event_id
where a.resolved_at is null and a.type in ('OUTCOME_UNKNOWN', 'RETRIES_EXHAUSTED', 'NO_PARTNER')
  and e.status = 'SUCCESS';
