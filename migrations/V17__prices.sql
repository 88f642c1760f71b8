-- A booking updates its night's calendar row and only reads the prices. Kept apart, they can be rewritten for as long
-- as an import takes, and no booking waits. A night that has never had a price has no row.
--
-- A page of either table has room for a second copy of its rows, so an import that changes them all skips the index.
create table stock.price (
  -- No foreign key, which would double the cost of an import: stock.calendar_violations checks it.
  room_type_id bigint,
  night date,
  proto_price numeric(12, 2),
  settlement_price numeric(12, 2),
  list_price numeric(12, 2),
  primary key (room_type_id, night)
) with (fillfactor = 48);

-- No price may change once it is copied.
lock table stock.calendar;
insert into stock.price (room_type_id, night, proto_price, settlement_price, list_price)
select room_type_id, night, proto_price, settlement_price, list_price from stock.calendar
where num_nonnulls(proto_price, settlement_price, list_price) > 0 order by room_type_id, night;

-- The installed view stands on the columns that go. To drop it would lose its grants, and the operator's own views.
do $$
begin
  if to_regclass('ops.stock') is not null then
    create or replace view ops.stock as
    select h.id as hotel_id, h.name as hotel, t.id as room_type_id, t.name as room_type, c.night, c.total, c.held,
      stock.bookable(c) as bookable, p.proto_price, p.settlement_price, p.list_price
    from stock.calendar c
    left join stock.price p using (room_type_id, night)
    join stock.room_type t on t.id = c.room_type_id
    join stock.hotel h on h.id = t.hotel_id;
  end if;
end $$;

alter table stock.calendar drop proto_price, drop settlement_price, drop list_price, set (fillfactor = 48);

-- The import report serves every domain.
alter type stock.remark set schema core;
