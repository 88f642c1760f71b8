-- Records that were entered under two spellings of one key are all kept, and numbered 0, 1, 2 by age. A new record is
-- a 0, so a unique index on the key and this number refuses another. See sql/core/spelling.sql, which has the keys,
-- and so also numbers the twins and builds the indexes.
alter table house.tour_order add twin_no integer not null default 0;
alter table stock.hotel add twin_no integer not null default 0;

-- Search goes by those keys.
drop index house.tour_order_lower_idx, house.tour_order_string_to_array_idx, house.guest_string_to_array_idx,
  house.guest_phone_idx;
