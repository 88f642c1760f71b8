-- A row's rooms need not be alike: some may take our stock while the rest are on request, and some may be confirmed
-- while the rest are being asked for.

alter type house.item add attribute partial_allotment integer;

alter table house.assignment
  -- How many of its rooms take our stock, where that is neither all nor none.
  add partial_allotment integer,
  -- The row was confirmed and has only grown since, so its `earlier_confirmed_count` rooms stand.
  add tops_up boolean not null default false,
  -- How many of those took our stock.
  add earlier_allotment integer,
  add constraint partial_allotment_is_a_part
    check (partial_allotment is null or deduct_inventory and partial_allotment between 1 and room_count - 1),
  add constraint top_up_has_confirmed_rooms check (not tops_up or (earlier_confirmed_count > 0) is true);

-- One index for both, because a second would slow every submit.
drop index house.confirmed_rows;
create index confirmed_rows on house.assignment (hotel_id, stay_date) include (requirement_id)
  where (status = 'CONFIRMED' or tops_up) and deleted_at is null;
