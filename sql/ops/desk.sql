-- Ready-made queries about the desk and its stock, with names in place of ids.

create or replace function ops.user_id(p_username text) returns bigint
language sql volatile as $$
  select coalesce((select id from core.app_user where lower(username) = lower(p_username)),
    core.fail('NOT_FOUND', 'username', p_username)::bigint)
$$;
comment on function ops.user_id is 'The id of an account, to pass to a command as its actor.';

create or replace function ops.requirement_id(p_order_no text) returns bigint
language sql volatile as $$
  select coalesce(
    (select id from house.requirement where order_id = (select house.order_id(p_order_no)) and status <> 'VOIDED'),
    core.fail('NOT_FOUND', 'orderNo', p_order_no)::bigint)
$$;
comment on function ops.requirement_id is 'The id of an order''s current requirement.';

create or replace view ops.stock as
select h.id as hotel_id, h.name as hotel, t.id as room_type_id, t.name as room_type, c.night, c.total, c.held,
  stock.bookable(c) as bookable, p.proto_price, p.settlement_price, p.list_price, p.group_price
from stock.calendar c
left join stock.price p using (room_type_id, night)
join stock.room_type t on t.id = c.room_type_id
join stock.hotel h on h.id = t.hotel_id;
comment on view ops.stock is 'Rooms and prices per hotel, room type and night.';

create or replace view ops.assignments as
select a.id as assignment_id, a.requirement_id, o.order_no, u.username as owner, a.day_number, a.stay_date,
  h.name as hotel, t.name as room_type, a.room_count, a.status, a.deduct_inventory, a.settlement_price,
  house.allotment_count(a) as allotment_count, house.firm_count(a) as confirmed_count
from house.assignment a
join house.requirement r on r.id = a.requirement_id
join house.tour_order o on o.id = r.order_id
join stock.hotel h on h.id = a.hotel_id
join stock.room_type t on t.id = a.room_type_id
left join core.app_user u on u.id = r.claimer_id
where a.deleted_at is null;
comment on view ops.assignments is 'The live rows of every requirement.';

create or replace view ops.guests as
select o.order_no, g.name, g.kind, g.gender, house.masked(g.phone, null) as phone,
  house.masked(g.id_number, null) as id_number, g.family, g.room
from house.guest g join house.tour_order o on o.id = g.order_id;
comment on view ops.guests is 'Every order''s guests, with their numbers masked.';

create or replace view ops.holds as
select l.id as hold_id, h.name as hotel, l.room_type_id, t.name as room_type, l.night, l.rooms, l.holder_kind,
  l.holder_id, stock.describe_holder(l.holder_kind, l.holder_id) ->> 'orderNo' as order_no, l.taken_at
from stock.hold l
join stock.room_type t on t.id = l.room_type_id
join stock.hotel h on h.id = t.hotel_id
where l.released_at is null;
comment on view ops.holds is 'Who holds the rooms: the open entries of the stock ledger.';

create or replace view ops.audit as
select a.id, a.at, u.username as actor, a.op_type, a.subject_kind, a.subject_id, a.detail, a.request_id
from core.audit a left join core.app_user u on u.id = a.actor_id;
comment on view ops.audit is 'The audit trail: a row per command.';
