create or replace view house.violations (invariant, subject, detail) as
with live as not materialized (
  select * from house.assignment where deleted_at is null
), open_holds as not materialized (
  select * from stock.hold where holder_kind = 'assignment' and released_at is null
)
select 'row_has_its_hold', 'assignment ' || a.id,
  format('it deducts %s of room type %s on %s, but has no such open hold', a.room_count, a.room_type_id, a.stay_date)
from live a
where a.deduct_inventory and not exists (
  select from open_holds h
  where (h.holder_id, h.room_type_id, h.night, h.rooms) = (a.id, a.room_type_id, a.stay_date, a.room_count))
union all
select 'hold_has_its_row', 'hold ' || h.id, format('assignment %s is gone, or asks for no such hold', h.holder_id)
from open_holds h
where not exists (
  select from live a
  where a.deduct_inventory
    and (h.holder_id, h.room_type_id, h.night, h.rooms) = (a.id, a.room_type_id, a.stay_date, a.room_count))
union all
select 'row_has_an_owner', 'assignment ' || a.id,
  format('it is live, but requirement %s is %s', a.requirement_id, coalesce(r.status, 'missing'))
from live a left join house.requirement r on r.id = a.requirement_id
where r.claimer_id is null or r.status in ('CANCELLED', 'VOIDED', 'REJECTED')
union all
select 'row_is_on_its_night', 'assignment ' || a.id,
  format('day %s on %s is no night of requirement %s', a.day_number, a.stay_date, r.id)
from live a join house.requirement r on r.id = a.requirement_id
where a.day_number not between 1 and r.night_count or a.stay_date <> r.start_date + a.day_number - 1
union all
select 'order_matches_requirement', 'order ' || o.id,
  format('it is %s, but its requirement is %s', o.status, coalesce(r.status, 'missing'))
from house.tour_order o left join house.requirement r on r.order_id = o.id and r.status <> 'VOIDED'
where r.id is null or (o.status = 'CANCELLED') <> (r.status = 'CANCELLED');
