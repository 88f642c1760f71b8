-- The desk's work around the seven paths: groups, inquiries, tasks, rooming lists and search.

create table house.tour_group (
  id bigint generated always as identity primary key,
  departure_code text not null,
  name text,
  start_date date not null,
  status text not null default 'OPEN',
  claimer_id bigint references core.app_user,
  -- Transfers by coordinators only.
  transfer_count integer not null default 0,
  created_at timestamptz not null,
  constraint only_formed_has_owner check (claimer_id is null or status = 'FORMED')
);
create unique index one_group_per_departure on house.tour_group (departure_code) where status <> 'DISBANDED';
create index on house.tour_group (start_date, id);
create index on house.tour_group (claimer_id, start_date);

-- What one hotel was asked. It never gains a row, so an answer is always to what the hotel was shown.
create table house.inquiry (
  id bigint generated always as identity primary key,
  hotel_id bigint not null references stock.hotel,
  -- What the hotel calls the booking: the order number, or a group's departure code.
  reference text not null,
  assignment_ids bigint[] not null,
  asked_by bigint not null references core.app_user,
  asked_at timestamptz not null,
  due_at timestamptz not null,
  link_expires_at timestamptz not null,
  link_answer_count integer not null default 0,
  last_refused_at timestamptz
);
create index on house.inquiry (hotel_id, last_refused_at) where last_refused_at is not null;

-- A secret, so it has a table of its own.
create table house.inquiry_token (
  token text primary key,
  inquiry_id bigint not null unique references house.inquiry
);

-- "Tell the hotel": what one command took away from one order's bookings at one hotel.
create table house.task (
  id bigint generated always as identity primary key,
  order_id bigint not null references house.tour_order,
  hotel_id bigint not null references stock.hotel,
  settle_type text not null,
  -- A penalty is billed in this night's month.
  first_night date not null,
  status text not null default 'OPEN',
  -- Whose it is while nobody owns the order.
  fallback_owner_id bigint references core.app_user,
  opened_at timestamptz not null,
  opened_in xid8 not null default pg_current_xact_id(),
  closed_at timestamptz,
  closed_by bigint references core.app_user,
  acknowledged_by text,
  penalty numeric(12, 2) check (penalty >= 0),
  note text,
  constraint closed_is_acknowledged
    check (num_nonnulls(closed_at, closed_by, acknowledged_by, penalty) = case status when 'CLOSED' then 4 else 0 end)
);
create index on house.task (order_id);
create index on house.task (status, first_night, id);
create index on house.task (first_night, id);
create index on house.task (hotel_id, first_night);

-- A row as the hotel knew it. `kept_count` is how many of those rooms are still wanted.
create table house.task_line (
  id bigint generated always as identity primary key,
  task_id bigint not null references house.task,
  assignment_id bigint not null references house.assignment,
  room_type_id bigint not null references stock.room_type,
  stay_date date not null,
  room_count integer not null,
  confirmed_count integer not null,
  kept_count integer not null,
  -- `kept_count` has since been raised, because the order confirmed rooms there again.
  is_rebooked boolean not null default false,
  settlement_price numeric(12, 2),
  confirmation_no text
);
create index on house.task_line (task_id);
create index on house.task_line (room_type_id, stay_date);

-- A confirmed row whose night had passed when its order was cancelled. It is removed, and still owed.
create table house.slept_night (
  assignment_id bigint primary key references house.assignment,
  hotel_id bigint not null,
  stay_date date not null
);
create index on house.slept_night (hotel_id, stay_date);

-- A night sold to a buyer, on the terms that the hotel had when it confirmed the order.
create table house.sold_night (
  id bigint generated always as identity primary key,
  hotel_id bigint not null,
  room_type_id bigint not null,
  stay_date date not null,
  room_count integer not null,
  order_no text not null,
  settle_type text not null,
  settlement_price numeric(12, 2),
  confirmation_no text,
  unique (order_no, stay_date)
);
create index on house.sold_night (hotel_id, stay_date);

-- A night on which a guest is not in the usual room. With no `room`, the guest does not stay that night.
create table house.guest_night (
  guest_id bigint references house.guest on delete cascade,
  day_number integer check (day_number > 0),
  room text,
  room_type_id bigint references stock.room_type,
  primary key (guest_id, day_number)
);

-- Search. Trigrams suit Latin letters and digits. Chinese is indexed by character: two make a name, too few for a
-- trigram, and under the C locale it has none.
create extension if not exists pg_trgm;
create index on house.tour_order using gin (lower(order_no) gin_trgm_ops) with (fastupdate = off);
create index on house.tour_order using gin (string_to_array(lower(order_no), null)) with (fastupdate = off);
create index on house.guest using gin (string_to_array(lower(name), null)) with (fastupdate = off);
create index on house.guest (phone) where phone is not null;
create index on house.requirement using gin (cities) with (fastupdate = off);
create index on house.requirement using gist (daterange(start_date, end_date));
