create schema house;

create table house.tour_order (
  id bigint generated always as identity primary key,
  order_no text not null unique,
  status text not null default 'ACTIVE',
  departure_code text,
  guest_count integer,
  remark text,
  exception_reason text,
  created_by bigint not null references core.app_user,
  created_at timestamptz not null
);

create table house.guest (
  id bigint generated always as identity primary key,
  order_id bigint not null references house.tour_order,
  name text not null,
  kind text not null default 'ADULT' check (kind in ('ADULT', 'CHILD', 'GUIDE', 'DRIVER')),
  needs_bed boolean not null default true,
  gender text check (gender in ('MALE', 'FEMALE')),
  phone text,
  id_number text,
  family text,
  -- Guests with the same label share a room.
  room text,
  room_category text,
  remark text
);
create index on house.guest (order_id);

create table house.requirement (
  id bigint generated always as identity primary key,
  order_id bigint not null references house.tour_order,
  status text not null default 'PENDING',
  start_date date not null,
  night_count integer not null check (night_count > 0),
  -- The morning of departure.
  end_date date not null generated always as (start_date + night_count) stored,
  -- Of its nights, which never change, for search.
  cities text[] not null default '{}',
  claimer_id bigint references core.app_user,
  -- Transfers by coordinators only.
  transfer_count integer not null default 0,
  -- These two repeat the order's, so that a submit reads one row to know whether it may go on.
  departure_code text,
  in_exception boolean not null default false,
  has_read_only_rows boolean not null default false,
  reject_reason text,
  constraint processing_has_owner check (status <> 'PROCESSING' or claimer_id is not null),
  constraint member_is_not_processing check (status <> 'PROCESSING' or departure_code is null)
);
create index on house.requirement (order_id);
create unique index one_current_requirement on house.requirement (order_id) where status <> 'VOIDED';
create index on house.requirement (status, start_date, id);
create index on house.requirement (claimer_id, start_date, id) include (status);
create index on house.requirement (start_date, id) include (status);
create index on house.requirement (end_date);
create index open_requirements on house.requirement (end_date) where status in ('PENDING', 'PROCESSING', 'REJECTED');
create index on house.requirement (departure_code) where departure_code is not null;
create index on house.requirement (claimer_id) where has_read_only_rows;

create table house.night (
  requirement_id bigint references house.requirement,
  day_number integer check (day_number > 0),
  city text not null,
  room_count integer not null check (room_count >= 0),
  primary key (requirement_id, day_number)
);

create table house.assignment (
  id bigint generated always as identity primary key,
  requirement_id bigint not null references house.requirement,
  hotel_id bigint not null,
  room_type_id bigint not null,
  created_at timestamptz not null,
  deleted_at timestamptz,
  -- Null once a revise has made the row read-only.
  day_number integer,
  stay_date date not null,
  room_count stock.room_count not null,
  deduct_inventory boolean not null,
  status text not null default 'INQUIRING',
  room_category text not null,
  proto_price numeric(12, 2),
  settlement_price numeric(12, 2),
  settle_type text not null,
  remark text,
  replace_reason text,
  -- The hotel's side. PostgreSQL would prepare a constraint for every submit and clear, so an invariant checks these.
  inquiry_id bigint,
  reply text,
  offered_count integer,
  offered_price numeric(12, 2),
  confirmation_no text,
  held_until timestamptz,
  reply_note text,
  -- A row whose count changes is an unasked inquiry again, but the hotel still has it: this many of its rooms,
  -- of which this many were confirmed, at this price.
  earlier_count integer,
  earlier_confirmed_count integer,
  earlier_price numeric(12, 2),
  foreign key (room_type_id, hotel_id) references stock.room_type (id, hotel_id)
);
create unique index one_live_row_per_placement on house.assignment (requirement_id, day_number, room_type_id)
  where deleted_at is null;
create index confirmed_rows on house.assignment (hotel_id, stay_date) include (requirement_id)
  where status = 'CONFIRMED' and deleted_at is null;

-- One item of a request, checked. `assignment_id` names the live row that it rewrites, if any.
create type house.item as (
  assignment_id bigint,
  day_number integer,
  hotel_id bigint,
  room_type_id bigint,
  room_category text,
  room_count integer,
  deduct_inventory boolean,
  proto_price numeric,
  settlement_price numeric,
  settle_type text,
  remark text,
  replace_reason text,
  sync_proto_price boolean,
  sync_settlement_price boolean,
  sync_settle_type boolean,
  -- An absent price is unknown, and is not read from the calendar.
  keeps_prices boolean
);
