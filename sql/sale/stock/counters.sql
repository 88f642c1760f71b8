-- What a stay draws from the three layers, said once: the checks, the taking and the giving back all read sale.draws.

create or replace function sale.most_nights() returns integer
language sql immutable as $$
  select 30
$$;

create or replace function sale.cap_draw(
  p_cap sale.cap, p_check_in date, p_check_out date, p_rooms integer, p_guests integer
) returns integer
language sql immutable as $$
  select case
    when p_cap.night is null then p_rooms * (p_check_out - p_check_in)
    when p_cap.night < p_check_in or p_cap.night >= p_check_out then 0
    when p_cap.unit = 'STAY' then (p_cap.night = p_check_in)::integer
    when p_cap.unit = 'GUEST_NIGHT' then p_guests
    else p_rooms
  end
$$;

create or replace function sale.on_sale(p_stock sale.channel_stock) returns integer
language sql immutable as $$
  select greatest(p_stock.quota - p_stock.withheld - p_stock.taken, 0)
$$;

-- A physical night has no id of its own, so it goes by a negative one made from its date. So does a channel's night
-- that has no row. A night with no list price cannot be sold.
create or replace function sale.draws(
  p_campaign_id bigint, p_room_type_id bigint, p_channel_id bigint, p_check_in date, p_check_out date,
  p_rooms integer, p_guests integer
) returns table (counter_id bigint, amount integer, remaining integer)
language sql stable as $$
  select c.id, sale.cap_draw(c, p_check_in, p_check_out, p_rooms, p_guests), c.quota - c.taken
  from sale.cap c
  where c.campaign_id = p_campaign_id and c.night is null and coalesce(p_room_type_id = any (c.room_type_ids), true)
  union all
  select c.id, sale.cap_draw(c, p_check_in, p_check_out, p_rooms, p_guests), c.quota - c.taken
  from sale.cap c
  where c.campaign_id = p_campaign_id and c.night >= p_check_in and c.night < p_check_out
  union all
  select coalesce(s.id, -1), p_rooms, coalesce(s.remaining, 0)
  from generate_series(0, p_check_out - p_check_in - 1) i
  left join lateral (
    select s.id, sale.on_sale(s) as remaining from sale.channel_stock s
    where (s.room_type_id, s.night, s.campaign_id, s.channel_id)
      = (p_room_type_id, p_check_in + i, p_campaign_id, p_channel_id)
    limit 1
  ) s on true
  union all
  select date '1999-12-01' - (p_check_in + i), p_rooms, coalesce((
    select stock.bookable(c) from stock.calendar c
    where c.room_type_id = p_room_type_id and c.night = p_check_in + i
      and (select p.list_price from stock.price p where (p.room_type_id, p.night) = (c.room_type_id, c.night))
        is not null
      and (select p.is_short from sale.pms_night p where (p.room_type_id, p.night) = (c.room_type_id, c.night))
        is not true), 0)
  from generate_series(0, p_check_out - p_check_in - 1) i
$$;

-- How many rooms of such a stay could be sold: the smallest of the layers. The stay fits if that is `p_rooms` or more.
create or replace function sale.rooms_left(
  p_campaign_id bigint, p_room_type_id bigint, p_channel_id bigint, p_check_in date, p_check_out date,
  p_rooms integer, p_guests integer
) returns integer
language plpgsql stable as $$
begin
  return (
    select min(remaining::bigint * p_rooms / amount)
    from sale.draws(p_campaign_id, p_room_type_id, p_channel_id, p_check_in, p_check_out, p_rooms, p_guests)
    where amount > 0);
end $$;

-- The one writer of `taken`, but for a recount. `p_sign` is 1 for new orders and -1 for cancelled ones.
-- The caller holds their campaigns.
create or replace function sale.move_counters(p_order_ids bigint[], p_sign integer) returns void
language plpgsql volatile as $$
declare
  v_ids bigint[];
  v_amounts bigint[];
begin
  with stay as (
    select campaign_id, room_type_id, channel_id, check_in, check_out, rooms, guests, count(*) as orders
    from sale.room_order where id = any (p_order_ids)
    group by campaign_id, room_type_id, channel_id, check_in, check_out, rooms, guests
  ), move as (
    select d.counter_id, p_sign * sum(d.amount * s.orders) as amount
    from stay s, sale.draws(s.campaign_id, s.room_type_id, s.channel_id, s.check_in, s.check_out, s.rooms, s.guests) d
    where d.counter_id > 0
    group by d.counter_id
  )
  select array_agg(counter_id), array_agg(amount) into v_ids, v_amounts from move;

  update sale.cap set taken = taken + v_amounts[array_position(v_ids, id)] where id = any (v_ids);
  update sale.channel_stock set taken = taken + v_amounts[array_position(v_ids, id)] where id = any (v_ids);
end $$;

-- Splits `p_amount` by weight into whole parts that sum to it: each part is the step between two rounded running
-- totals, so none is more than one away from its exact share.
create or replace function sale.share(p_amount bigint, p_weight numeric, p_running_weight numeric, p_all_weight numeric)
returns integer
language sql immutable as $$
  select coalesce(round(p_amount * p_running_weight / nullif(p_all_weight, 0))
    - round(p_amount * (p_running_weight - p_weight) / nullif(p_all_weight, 0)), 0)::integer
$$;
