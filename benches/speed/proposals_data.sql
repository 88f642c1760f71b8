-- On top of search_data.sql: hotels that differ, and 1,500 orders in the pool that arrive at 150 a day. Each has three
-- stays, and its grade, budget and rooms are drawn apart from the others'.
begin;
set local session_replication_role = replica;

update stock.hotel set grade = 3 + abs(hashint8(id)) % 3,
  preference = case abs(hashint8(-id)) % 10 when 0 then 'AVOID' when 1 then 'PREFERRED' else 'NORMAL' end;
update stock.room_type set room_category = (array['标间', '标间', '大床房', '大床房', '家庭房'])[id % 5 + 1];
update stock.price set proto_price = 200 + abs(hashint8(room_type_id)) % 400
where night between core.today() + 20 and core.today() + 33;
update stock.calendar set total = abs(hashint8(-room_type_id)) % 12
where night between core.today() + 20 and core.today() + 33;

create temporary table pooled on commit drop as
select n, 'P-' || n as order_no, core.today() + 20 + n / 150 as start_date, abs(hashint4(n)) as h
from generate_series(0, 1499) n;

insert into house.tour_order (order_no, created_by, created_at, wants)
select order_no, 0, now(), (3 + h % 3, 400 + h / 3 % 5 * 50,
  house.parse_rooms(to_jsonb(1 + h / 15 % 3 || '标' || case h / 45 % 2 when 0 then '1大' else '' end), 'rooms'),
  null)::house.wants
from pooled order by n;
insert into house.requirement (order_id, start_date, night_count)
select o.id, start_date, 4 from pooled join house.tour_order o using (order_no) order by n;
insert into house.night (requirement_id, day_number, city, room_count)
select r.id, d, '城市' || (n + d / 2) % 10, house.rooms_total((o.wants).rooms)
from pooled join house.tour_order o using (order_no) join house.requirement r on r.order_id = o.id,
  generate_series(1, 4) d;
commit;
