-- What a proposal chooses by: hotels' grades, towns' names and neighbours, group prices, and what an order wants.

create domain stock.grade as integer constraint grade_is_from_1_to_5 check (value between 1 and 5);

alter table stock.hotel
  add grade stock.grade,
  add preference text not null default 'NORMAL'
    constraint preference_is_known check (preference in ('PREFERRED', 'NORMAL', 'AVOID')),
  add active boolean not null default true;
alter table stock.room_type add active boolean not null default true;
alter table stock.price add group_price numeric(12, 2);

-- Only a town with other names or with neighbours needs a row.
create table stock.town (
  id bigint generated always as identity primary key,
  name text not null
);

-- Its own name is among them.
create table stock.town_name (
  id bigint generated always as identity primary key,
  town_id bigint not null references stock.town on delete cascade,
  name text not null,
  twin_no integer not null default 0
);
create index on stock.town_name (town_id);

-- The neighbour's hotels will do for the town, and not of itself the other way round.
create table stock.town_neighbour (
  town_id bigint references stock.town on delete cascade,
  neighbour_id bigint references stock.town on delete cascade,
  primary key (town_id, neighbour_id),
  constraint no_town_is_its_own_neighbour check (town_id <> neighbour_id)
);

-- `budget` is for one room and night. `rooms` is [{"roomCategory", "roomCount"}]. `request` is for the hotel.
create type house.wants as (grade stock.grade, budget numeric(12, 2), rooms jsonb, request text);

alter table house.tour_order
  add wants house.wants,
  add selling_price numeric(12, 2) constraint selling_price_is_not_negative check (selling_price >= 0);
alter table house.night add wants house.wants;

-- `nights` is as an order gives them, with no rooms.
create table house.route (
  id bigint generated always as identity primary key,
  name text not null,
  nights jsonb not null constraint route_has_nights check (jsonb_array_length(nights) > 0)
);
