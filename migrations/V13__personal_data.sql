-- The guests and the earlier lists that still have a number to erase.
create index guest_with_number on house.guest (order_id) where phone is not null or id_number is not null;
create index replaced_list_with_number on house.replaced_list (order_id)
  where guests @? '$[*] ? (@.phone != null || @.idNumber != null)';
create index sold_night_with_number on house.sold_night (stay_date) where guest_phone is not null;

-- The retention period that was last announced, and when erasing by it may begin. At most one row.
create table house.erasure_notice (
  only_row boolean primary key default true check (only_row),
  keep interval not null,
  erases_from timestamptz not null
);

-- The links that can create the first administrator: one for each start of `serve` while there is none.
create table core.first_admin_link (
  token_digest bytea primary key,
  expires_at timestamptz not null
);

-- Numbers that were stored with no retention period are kept until someone chooses one.
set local search_path = holdfast_command, public;
insert into core.setting (name, kind, default_value, chosen_value, description)
select 'house.keep_numbers', 'duration', '730d', '36500d', ''
where exists (select from house.tour_order) or exists (select from sale.room_order);
