create or replace view stock.violations (invariant, subject, detail) as
with open_holds as (
  select room_type_id, night, sum(rooms) as rooms from stock.hold where released_at is null group by room_type_id, night
)
select 'held_equals_open_holds', format('room type %s on %s', room_type_id, night),
  format('held is %s, but open holds sum to %s', coalesce(c.held, 0), coalesce(h.rooms, 0))
from stock.calendar c full join open_holds h using (room_type_id, night)
where coalesce(c.held, 0) <> coalesce(h.rooms, 0)
union all
select 'holds_within_total', format('room type %s on %s', room_type_id, night),
  format('open holds sum to %s, but the total is %s', h.rooms, coalesce(c.total, 0))
from open_holds h left join stock.calendar c using (room_type_id, night)
where h.rooms > coalesce(c.total, 0);

-- In place of foreign keys. Room types and nights are never deleted, and every writer looks its own up.
create or replace view stock.calendar_violations (invariant, subject, detail) as
select 'night_has_its_room_type', 'room type ' || room_type_id, format('it is missing, but has %s nights', count(*))
from stock.calendar c where not exists (select from stock.room_type t where t.id = c.room_type_id)
group by room_type_id
union all
select 'price_has_its_night', 'room type ' || room_type_id, format('%s of its prices have no calendar row', count(*))
from stock.price p
where not exists (select from stock.calendar c where (c.room_type_id, c.night) = (p.room_type_id, p.night))
group by room_type_id;
