create schema stock;

-- A domain's CHECK is compiled once, and a table's again for every statement.
create domain stock.room_count as integer check (value > 0);

create table stock.hotel (
  id bigint generated always as identity primary key,
  name text not null,
  city text not null,
  settle_type text not null check (settle_type in ('cash', 'sign', 'company')),
  pms text,
  unique (city, name)
);

create table stock.room_type (
  id bigint generated always as identity primary key,
  hotel_id bigint not null references stock.hotel,
  name text not null,
  room_category text not null,
  pms_code text,
  unique (hotel_id, name),
  unique (id, hotel_id)
);

-- The spare room in each page keeps updates of `held` out of the index.
create table stock.calendar (
  -- No foreign key, which would double the cost of an import: stock.calendar_violations checks it.
  room_type_id bigint,
  night date,
  total integer not null default 0,
  held integer not null default 0,
  proto_price numeric(12, 2),
  settlement_price numeric(12, 2),
  list_price numeric(12, 2),
  stop_sell boolean not null default false,
  release_days integer not null default 0,
  primary key (room_type_id, night),
  constraint held_within_total check (held between 0 and total)
) with (fillfactor = 70);

-- The ledger. `calendar.held` is the sum of a night's open entries. stock.move_holds checks that an entry's night
-- exists: a foreign key would have every holder share a lock on the row that they are all about to update.
create table stock.hold (
  id bigint generated always as identity primary key,
  holder_id bigint not null,
  room_type_id bigint not null,
  night date not null,
  rooms stock.room_count not null,
  taken_at timestamptz not null,
  released_at timestamptz,
  holder_kind text not null
);
create unique index one_open_hold_per_night on stock.hold (holder_id, holder_kind, night) where released_at is null;
create index on stock.hold (room_type_id, night) where released_at is null;

create type stock.room_night as (room_type_id bigint, night date);

create type stock.demand as (holder_id bigint, room_type_id bigint, night date, rooms integer);
