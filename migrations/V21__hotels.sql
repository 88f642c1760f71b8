-- Hotels' and room types' profiles, and what is left of a merged hotel.

-- `contacts` is [{"name", "phone", "email"}].
alter table stock.hotel
  add address text,
  add phone text,
  add contacts jsonb not null default '[]' constraint contacts_are_a_list check (jsonb_typeof(contacts) = 'array'),
  add other_names text[] not null default '{}',
  add note text,
  add free_sale boolean not null default false;

-- Null is not known.
alter table stock.room_type
  add sleeps integer constraint room_sleeps_somebody check (sleeps > 0),
  add breakfast boolean;

-- The audit trail and old links still name a merged hotel by its id.
create table stock.merged_hotel (
  id bigint primary key,
  into_hotel_id bigint not null references stock.hotel
);
