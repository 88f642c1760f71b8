-- Invented data as the schema of V8 allowed it, with twins of every kind, and a hold whose order has moved since.
insert into stock.hotel (name, city, settle_type)
values ('示例(东门)', '丽江', 'sign'), ('示例（东门）', '丽江市', 'sign');
insert into stock.room_type (hotel_id, name, room_category) values (1, '标间', '标间'), (1, '标 间', '标间');
insert into house.tour_order (order_no, departure_code, created_by, created_at)
values ('yn-1', 'g-1', 0, now()), ('YN-1', 'G-1', 0, now());
insert into house.tour_group (departure_code, start_date, created_at)
values ('g-1', '2090-01-01', now()), ('G-1', '2090-01-01', now());
insert into house.requirement (order_id, status, start_date, night_count, departure_code, cities) values
  (1, 'PENDING', '2090-01-01', 1, 'g-1', '{丽江市}'),
  (2, 'VOIDED', '2090-01-01', 1, 'G-1', '{丽江}'),
  (2, 'PENDING', '2090-02-01', 1, 'G-1', '{丽江}');
insert into house.night select id, 1, cities[1], 1 from house.requirement;
insert into house.guest (order_id, name, phone) values (1, '张 三', '199 0000 0012'), (2, '张三', '+8619900000012');

insert into fleet.driver (name, phone) values ('王五', '19900000021'), ('王 五', '19900000021');
insert into fleet.vehicle (plate, seats) values ('云P00001', 7), ('云P00002', 7);
insert into fleet.assignment_group (driver_id, vehicle_id, first_day, last_day, order_id, expires_at)
select n, n, '2090-01-01', '2090-01-01', 2, '2090-01-01' from generate_series(1, 2) n;
insert into core.audit (at, actor_id, op_type, subject_kind, subject_id, detail) values
  (now(), 0, 'HOLD_DRIVER', 'assignment_group', 1, '{}'),
  (now(), 0, 'REVISE_ORDER', 'requirement', 3, '{}'),
  (now(), 0, 'HOLD_DRIVER', 'assignment_group', 2, '{}');
