-- The second half of the order path: of the requests that were judged good, which get rooms? First come, first served.
--
-- A batch waits only briefly for a lock. What it could not decide comes back as BUSY, and the server sends it again
-- with the next batch, until `house.lock_wait` is up. So a stuck lock delays only those who need it.

-- Returns, by each request's `n`, TAKEN, SOLD_OUT, LIMITED (its member may hold no more), STUCK (the lock of a night or
-- of its member was not to be had) or TWIN. A twin was judged without knowing of an order that this batch makes before
-- it: one of the same member and date, key or counted device. The caller holds the campaign.
create or replace function sale.admit(
  p_campaign sale.campaign, p_room_type_id bigint, p_requests sale.request[], p_counts_devices boolean
) returns text[]
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_stuck_nights stock.room_night[];
  v_member_ids bigint[];
  -- What this batch has given each of those members so far.
  v_room_nights integer[] := '{}';
  v_orders integer[] := '{}';
  v_left integer[];
  v_made bigint[] := '{}';
  v_verdicts text[] := '{}';
  v_wanted record;
  v_member_no integer;
  v_verdict text;
  v_slots integer[];
  v_amounts integer[];
begin
  -- So that another campaign's batch cannot spend the same allowance. Nobody waits for a member, so they have no
  -- place in the lock order.
  v_member_ids := array(
    select id from sale.member where id = any (array(select member_id from unnest(p_requests) where lines is not null))
    for no key update skip locked);
  v_stuck_nights := stock.try_lock_nights(array(
    select distinct (p_room_type_id, check_in + i)::stock.room_night
    from (select distinct check_in, check_out from unnest(p_requests) where lines is not null) stay,
      generate_series(0, check_out - check_in - 1) i));

  <<requests>>
  for v_wanted in
    with wanted as (
      select n, member_id, channel_id, check_in, check_out, rooms, guests, array_remove(array[
        hashint8extended(member_id, check_in - date '2000-01-01'), hashtextextended(idempotency_key, member_id),
        case when p_counts_devices then hashtextextended(device_id, 0) end], null) as marks
      from unnest(p_requests) where lines is not null
    ), draw as (
      select s.*, d.amount, d.remaining, dense_rank() over (order by d.counter_id)::integer as slot
      from (select distinct channel_id, check_in, check_out, rooms, guests from wanted) s,
        sale.draws(p_campaign.id, p_room_type_id, s.channel_id, s.check_in, s.check_out, s.rooms, s.guests) d
    ), stay as materialized (
      select channel_id, check_in, check_out, rooms, guests, array_agg(slot) as slots, array_agg(amount) as amounts,
        exists (select from unnest(v_stuck_nights) where night >= check_in and night < check_out) as is_stuck
      from draw group by channel_id, check_in, check_out, rooms, guests
    )
    select w.n, w.marks, s.slots, s.amounts, s.is_stuck, array_position(v_member_ids, w.member_id) as member_no,
      rooms * (check_out - check_in) as room_nights,
      case when m.is_paused then 0 else p_campaign.unpaid_room_nights - m.unpaid_room_nights end as room_nights_left,
      case when p_campaign.status = 'SEED' then p_campaign.seed_orders_per_member - m.seed_orders end as orders_left,
      array(select min(remaining) from draw group by slot order by slot) as all_left
    from wanted w join stay s using (channel_id, check_in, check_out, rooms, guests),
      sale.standing(p_campaign, w.member_id, v_now) m
    order by w.n
  loop
    if v_left is null then
      v_left := v_wanted.all_left;
    end if;
    v_member_no := v_wanted.member_no;
    v_verdict := case
      when v_wanted.is_stuck or v_member_no is null then 'STUCK'
      when v_wanted.marks && v_made then 'TWIN'
      when coalesce(v_room_nights[v_member_no], 0) + v_wanted.room_nights > v_wanted.room_nights_left
        or coalesce(v_orders[v_member_no], 0) >= v_wanted.orders_left then 'LIMITED'
    end;
    if v_verdict is not null then
      v_verdicts[v_wanted.n] := v_verdict;
      continue;
    end if;

    v_slots := v_wanted.slots;
    v_amounts := v_wanted.amounts;
    for i in 1 .. cardinality(v_slots) loop
      if v_left[v_slots[i]] < v_amounts[i] then
        v_verdicts[v_wanted.n] := 'SOLD_OUT';
        continue requests;
      end if;
    end loop;
    for i in 1 .. cardinality(v_slots) loop
      v_left[v_slots[i]] := v_left[v_slots[i]] - v_amounts[i];
    end loop;
    v_room_nights[v_member_no] := coalesce(v_room_nights[v_member_no], 0) + v_wanted.room_nights;
    v_orders[v_member_no] := coalesce(v_orders[v_member_no], 0) + 1;
    v_made := v_made || v_wanted.marks;
    v_verdicts[v_wanted.n] := 'TAKEN';
  end loop;
  return v_verdicts;
end $$;
