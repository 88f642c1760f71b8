-- The yardstick's data in Holdfast's tables: 100,000 claimed requirements, and 2,000 room types over 71 nights.
begin;
set local search_path = holdfast_command;
insert into stock.hotel (name, city, settle_type) select '酒店' || n, '丽江', 'sign' from generate_series(1, 400) n;
insert into stock.room_type (hotel_id, name, room_category)
select (n - 1) / 5 + 1, '房型' || n, '标间' from generate_series(1, 2000) n;
insert into stock.calendar (room_type_id, night, total, proto_price)
select id, date '2027-01-01' + d, 1000000, 300 from stock.room_type, generate_series(0, 70) d order by id, d;
insert into house.tour_order (order_no, created_by, created_at)
select 'B-' || n, core.system_actor(), now() from generate_series(1, 100000) n;
insert into house.requirement (order_id, status, start_date, night_count, claimer_id)
select id, 'PROCESSING', date '2027-01-01' + (id % 60)::integer, 3, (select ops.user_id('coordinator1'))
from house.tour_order order by id;
insert into house.night (requirement_id, day_number, city, room_count)
select id, d, '丽江', 2 from house.requirement, generate_series(1, 3) d order by id, d;
commit;
