-- A rooming list as it was before a save replaced it. It holds ID numbers, which must be erasable, so it is not in the
-- audit trail.
create table house.replaced_list (
  id bigint generated always as identity primary key,
  order_id bigint not null references house.tour_order,
  replaced_at timestamptz not null,
  replaced_by bigint not null references core.app_user,
  -- The date of day 1 in its guests' `nights`.
  start_date date not null,
  guest_count integer,
  guests jsonb not null
);
create index on house.replaced_list (order_id, id);

-- The buyer, who may have given no name, and the size of the party.
alter table house.sold_night
  add guest_name text,
  add guest_phone text,
  add guest_count integer not null default 1;

-- The search path is the mark that lets a write past the table's guard.
set local search_path = holdfast_command, public;
update house.sold_night s set guest_name = m.name, guest_phone = m.phone, guest_count = o.guests
from sale.room_order o join sale.member m on m.id = o.member_id
where o.order_no = s.order_no;
