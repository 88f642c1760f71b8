create or replace view fleet.violations (invariant, subject, detail) as
with live as not materialized (
  select * from fleet.assignment_group where status in ('HOLDING', 'ACCEPTED')
), uses as (
  select 'driver' as kind, driver_id as used_id, id, first_day, last_day from live
  union all
  select 'vehicle', vehicle_id, id, first_day, last_day from live
)
select kind || '_is_held_once', 'assignment_group ' || id,
  format('it starts on %s, but %s %s is held until %s', first_day, kind, used_id, held_until)
from (
  select *, max(last_day) over (
    partition by kind, used_id order by first_day, id rows between unbounded preceding and 1 preceding) as held_until
  from uses
) in_turn
where first_day <= held_until
union all
select 'hold_has_its_notice', 'assignment_group ' || assignment_group_id,
  format('generation %s has no notice, or its event is another''s', generation)
from fleet.notice_state
where delivery_status = 'NOT_FOUND'
union all
select 'stale_notice_is_withdrawn', 'assignment_group ' || g.id,
  format('it is %s in generation %s, but event %s of generation %s could still be sent',
    g.status, g.generation, e.id, n.generation)
from fleet.hold_notification n
join fleet.assignment_group g on g.id = n.assignment_group_id
join outbox.event e on e.id = n.outbox_event_id
where (n.generation <> g.generation or g.status <> 'HOLDING') and e.status <> 'SUCCESS' and e.withdrawn_at is null;
