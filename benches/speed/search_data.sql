-- An invented desk of 20 coordinators and `bench.hotels` hotels in 10 cities, with `bench.orders` four-night orders at
-- 150 a day.
-- The newest arrive in 60 days. Those of the past and of the next 45 days are finalized; of the rest, two in three are
-- claimed and have inquiries. So more orders mean more history, and the same amount of open work.
begin;
set local session_replication_role = replica;
set local maintenance_work_mem = '256MB';

-- Building an index afterwards is several times quicker than filling it.
create temporary table deferred on commit drop as
select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition from pg_index
where indrelid = any ('{house.tour_order,house.guest,house.requirement,house.assignment,core.audit}'::regclass[])
  and indexrelid not in (select conindid from pg_constraint);
do $$ begin execute (select 'drop index ' || string_agg(name, ', ') from deferred); end $$;

insert into core.app_user (username, display_name, role)
select 'coordinator' || n, '房务' || n, 'HOUSE_COORDINATOR' from generate_series(3, 20) n;
insert into stock.hotel (name, city, settle_type)
select '酒店' || n, '城市' || (n - 1) % 10, 'sign' from generate_series(1, current_setting('bench.hotels')::integer) n;
insert into stock.room_type (hotel_id, name, room_category)
select (n - 1) / 5 + 1, '房型' || n, '标间'
from generate_series(1, 5 * current_setting('bench.hotels')::integer) n;
insert into stock.calendar (room_type_id, night, total, release_days)
select id, today + d, 50, 7 from core.today() today, stock.room_type, generate_series(0, 70) d order by id, d;
insert into stock.price (room_type_id, night, proto_price) select room_type_id, night, 300 from stock.calendar;

create temporary table orders on commit drop as
select n as id, age, today + 60 - age / 150 as start_date,
  case when age >= 15 * 150 then 'FINALIZED' when age % 3 = 0 then 'PENDING' else 'PROCESSING' end as status,
  staff[abs(hashint4(age)) % 20 + 1] as owner_id
from core.today() today, generate_series(1, current_setting('bench.orders')::integer) n,
  lateral (select current_setting('bench.orders')::integer - n) aged (age),
  (select array_agg(id) from core.app_user where role = 'HOUSE_COORDINATOR') coordinators (staff);

insert into house.tour_order (order_no, guest_count, created_by, created_at)
select 'YN' || to_char(start_date, 'YYMMDD-') || to_char(age % 150, 'FM000'), 2, 0, now() from orders;
-- One of 100 surnames, and two of 1,000 characters.
insert into house.guest (order_id, name, phone, room)
select id, chr(20000 + h % 100) || chr(21000 + h / 100 % 1000) || chr(21000 + h / 100000 % 1000),
  '10' || to_char(age * 2 + g, 'FM000000000'), '1'
from orders, generate_series(0, 1) g, abs(hashint4(age * 2 + g)) h;
insert into house.requirement (order_id, status, start_date, night_count, claimer_id, cities)
select id, status, start_date, 4, case when status <> 'PENDING' then owner_id end,
  array['城市' || age % 10, '城市' || (age + 1) % 10, '城市' || (age + 2) % 10]
from orders;
insert into house.night (requirement_id, day_number, city, room_count)
select id, d, '城市' || (age + d / 2) % 10, 1 from orders, generate_series(1, 4) d order by id, d;
insert into house.assignment (requirement_id, hotel_id, room_type_id, created_at, day_number, stay_date, room_count,
  deduct_inventory, status, room_category, proto_price, settlement_price, settle_type)
select id, hotel_id, hotel_id * 5, now(), d, start_date + d - 1, 1, false,
  case status when 'FINALIZED' then 'CONFIRMED' else 'INQUIRING' end, '标间', 300, 280, 'sign'
from orders, generate_series(1, 4) d,
  lateral (select abs(hashint4(age + 7)) % (current_setting('bench.hotels')::integer / 10) * 10
    + (age + d / 2) % 10 + 1) chosen (hotel_id)
where status <> 'PENDING' order by id, d;
insert into core.audit (at, actor_id, op_type, subject_kind, subject_id, detail)
select now(), 0, 'SUBMIT', 'requirement', requirement_id, jsonb_build_object('placedIds', array_agg(id))
from house.assignment group by requirement_id;

do $$ begin execute (select string_agg(definition, '; ') from deferred); end $$;
commit;
