-- What one member may hold without paying. Their orders of every campaign count, against the limits of the one that
-- they are ordering in. It is worked out from the orders, so nothing has to be given back.

-- For a stay that is too large whoever wants it.
create or replace function sale.size_refusal(p_campaign sale.campaign, p_nights integer, p_rooms integer) returns text[]
language sql stable as $$
  select case
    when p_campaign.status = 'SEED' and (p_rooms > 1 or p_nights > 3) then array['SALE_SEED_TOO_LARGE']
    when p_rooms > p_campaign.rooms_per_order then array['SALE_TOO_MANY_ROOMS', p_campaign.rooms_per_order::text]
    when p_rooms * p_nights > p_campaign.unpaid_room_nights
      then array['SALE_ORDER_TOO_LARGE', p_campaign.unpaid_room_nights::text, (p_rooms * p_nights)::text]
  end
$$;

create or replace function sale.lapse_memory() returns interval
language sql immutable as $$
  select interval '24 hours'
$$;

-- An order that timed out is one lapse, unless it never could be paid. One that its buyer gave up counts by how long
-- it held its rooms: a change of mind costs next to nothing, and cancelling at the last moment escapes nothing.
create or replace function sale.lapse_of(p_order sale.room_order, p_reason text, p_now timestamptz) returns numeric
language sql stable as $$
  select case
    when p_order.paid_at is not null then null
    when p_reason = 'EXPIRED' and p_order.status = 'PAYING' then 1
    when p_reason = 'BUYER' then round(least(1, extract(epoch from p_now - p_order.created_at)
      / extract(epoch from core.setting('sale.payment_window')::interval)), 3)
  end
$$;

-- One row, from one pass over the member's orders. Stays long past can matter only as this campaign's seed orders.
-- It reads only columns that are in the index orders_of_member.
create or replace function sale.standing(p_campaign sale.campaign, p_member_id bigint, p_now timestamptz)
returns table (unpaid_room_nights bigint, is_paused boolean, seed_orders bigint)
language sql stable as $$
  select
    coalesce(sum(rooms * (check_out - check_in)) filter (where paid_at is null and cancelled_at is null), 0),
    coalesce(sum(lapse) filter (where cancelled_at > p_now - sale.lapse_memory()) >= p_campaign.lapses_per_day, false),
    count(*) filter (where cancelled_at is null and kind = 'SEED' and campaign_id = p_campaign.id)
  from sale.room_order where member_id = p_member_id and check_in >= least(p_campaign.stay_from, p_now::date - 3)
$$;

-- Words the verdict LIMITED.
create or replace function sale.member_refusal(p_campaign sale.campaign, p_member_id bigint) returns text[]
language plpgsql stable as $$
declare
  v_now constant timestamptz := core.now();
  v_standing record;
begin
  select * into v_standing from sale.standing(p_campaign, p_member_id, v_now);
  if v_standing.is_paused then
    return array['SALE_PAUSED', (
      select to_char((max(cancelled_at) + sale.lapse_memory() + interval '1 min')
        at time zone core.setting('core.time_zone'), 'MM-DD HH24:MI')
      from (
        select cancelled_at, sum(lapse) over (order by cancelled_at desc) as lapses_since
        from sale.room_order where member_id = p_member_id and lapse is not null
      ) lapsed where lapses_since >= p_campaign.lapses_per_day)];
  elsif p_campaign.status = 'SEED' and v_standing.seed_orders >= p_campaign.seed_orders_per_member then
    return array['SALE_SEED_USED', p_campaign.seed_orders_per_member::text];
  end if;
  return array['SALE_TOO_MUCH_UNPAID', p_campaign.unpaid_room_nights::text, v_standing.unpaid_room_nights::text];
end $$;
