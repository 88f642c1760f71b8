-- What the steps of a proposal hand to each other. A proposal is never stored.

-- Rooms of one category on one night. `category` is a key, and '' where any will do.
create type house.need as (
  requirement_id bigint, day_number integer, night date, category text, room_count integer, grade integer,
  budget numeric
);

-- A run of nights in one town. `party_no` says whose: an order's, or a whole group's. `needs` go by night.
-- `hotel_ids` can take it, the best first, and the allotments of `choice_count` of them cover it.
create type house.stay as (
  party_no integer, city text, is_group boolean, first_night date, last_night date, needs house.need[],
  is_partly_booked boolean, is_split boolean, is_nearby boolean, hotel_ids bigint[], choice_count integer
);

-- One room type on one night.
create type house.rate as (
  hotel_id bigint, room_type_id bigint, category text, night date, price numeric, rooms_left integer,
  is_stopped boolean, is_refused boolean
);

-- The best that one hotel can do for a stay: a room type for each category. With an `obstacle`, it is out.
create type house.offer as (
  hotel_id bigint, obstacle text, from_allotment boolean, is_above_grade boolean, is_preferred boolean, cost numeric,
  categories text[], room_type_ids bigint[]
);

-- The nights that a "full" was for. Its rows cannot say, because they lose their answer when they move.
alter table house.inquiry add refused_nights date[] not null default '{}';
-- The search path is the mark that lets a write past the table's guard.
set local search_path = holdfast_command, public;
update house.inquiry i set refused_nights = array(
  select distinct stay_date from house.assignment where id = any (i.assignment_ids) and inquiry_id = i.id
    and reply = 'FULL')
where last_refused_at is not null;
reset search_path;
