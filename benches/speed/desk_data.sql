-- The yardstick's data in Holdfast's tables: 100,000 claimed requirements, and 2,000 room types over 71 nights.
-- Each requirement has been booked and cleared once before.
begin;
set local session_replication_role = replica;
insert into stock.hotel (name, city, settle_type) select '酒店' || n, '丽江', 'sign' from generate_series(1, 400) n;
insert into stock.room_type (hotel_id, name, room_category)
select (n - 1) / 5 + 1, '房型' || n, '标间' from generate_series(1, 2000) n;
insert into stock.calendar (room_type_id, night, total)
select id, date '2027-01-01' + d, 1000000 from stock.room_type, generate_series(0, 70) d order by id, d;
insert into stock.price (room_type_id, night, proto_price) select room_type_id, night, 300 from stock.calendar;
insert into house.tour_order (order_no, created_by, created_at)
select 'B-' || n, core.system_actor(), now() from generate_series(1, 100000) n;
insert into house.requirement (order_id, status, start_date, night_count, claimer_id)
select id, 'PROCESSING', date '2027-01-01' + (id % 60)::integer, 3, (select ops.user_id('coordinator1'))
from house.tour_order order by id;
insert into house.night (requirement_id, day_number, city, room_count)
select id, d, '丽江', 2 from house.requirement, generate_series(1, 3) d order by id, d;
insert into house.assignment (requirement_id, day_number, stay_date, hotel_id, room_type_id, room_category, room_count,
  deduct_inventory, settle_type, created_at, deleted_at)
select id, d, start_date + d - 1, id % 2000 / 5 + 1, id % 2000 + 1, '标间', 2, true, 'sign', now(), now()
from house.requirement, generate_series(1, 3) d order by id, d;
insert into stock.hold (holder_kind, holder_id, room_type_id, night, rooms, taken_at, released_at)
select 'assignment', id, room_type_id, stay_date, room_count, now(), now() from house.assignment;
insert into core.audit (at, actor_id, op_type, subject_kind, subject_id, detail)
select now() - interval '1 day', claimer_id, 'SUBMIT', 'requirement', id, '{}' from house.requirement;
commit;
