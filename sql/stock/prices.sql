-- A night's prices. They are kept apart from its counts, so that a booking never waits for a repricing.
-- Whoever writes a price holds its hotel, so these rows need no place in the lock order.

call core.guard('stock.price', 'Call stock.set_calendar.');

create or replace view stock.priced_night as
select room_type_id, night, c.total, c.held, p.proto_price, p.settlement_price, p.list_price, c.stop_sell,
  c.release_days, p.group_price
from stock.calendar c left join stock.price p using (room_type_id, night);

-- A null leaves a price as it is, unless `p_unset` names it. The caller holds the hotel, and has added the nights.
create or replace function stock.write_prices(
  p_room_type_id bigint, p_dates date[], p_proto_price numeric, p_settlement_price numeric,
  p_list_price numeric = null, p_group_price numeric = null, p_unset text[] = '{}'
) returns void
language sql volatile as $$
  insert into stock.price as p (room_type_id, night, proto_price, settlement_price, list_price, group_price)
  select p_room_type_id, unnest(p_dates), p_proto_price, p_settlement_price, p_list_price, p_group_price
  on conflict (room_type_id, night) do update set
    proto_price = coalesce(p_proto_price, case when 'protoPrice' <> all (p_unset) then p.proto_price end),
    settlement_price
      = coalesce(p_settlement_price, case when 'settlementPrice' <> all (p_unset) then p.settlement_price end),
    list_price = coalesce(p_list_price, case when 'listPrice' <> all (p_unset) then p.list_price end),
    group_price = coalesce(p_group_price, case when 'groupPrice' <> all (p_unset) then p.group_price end)
$$;
