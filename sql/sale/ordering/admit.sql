-- The second half of the order path: of the requests that were judged good, which get rooms? First come, first served.
--
-- A batch waits only briefly for a lock. What it could not decide comes back as BUSY, and the server sends it again
-- with the next batch, until `house.lock_wait` is up. So a stuck lock delays only those who need it.

-- So that another campaign's batch cannot spend the same allowance. Returns the members that it could not lock.
-- Nobody waits for a member, so they have no place in the lock order.
create or replace function sale.try_lock_members(p_member_ids bigint[]) returns bigint[]
language plpgsql volatile as $$
begin
  return array(
    select unnest(p_member_ids)
    except
    select * from (select id from sale.member where id = any (p_member_ids) for no key update skip locked) locked);
end $$;

-- What each request asks for, and what there is to give. The batch's members are numbered from 1, and so are its
-- counters, as slots. A claim lists only the slots that the batch could use up. Requests that share a mark are twins:
-- they have the same member and date, key or counted device.
create or replace function sale.claims(
  p_campaign sale.campaign, p_room_type_id bigint, p_requests sale.request[], p_counts_devices boolean,
  p_stuck_member_ids bigint[], p_stuck_nights stock.room_night[], p_now timestamptz
) returns table (
  n integer, is_stuck boolean, marks bigint[], slots integer[], amounts integer[], left_in_slots integer[],
  member_no integer, room_nights integer, room_nights_left bigint, orders_left bigint
)
language sql stable as $$
  with wanted as (
    select n, member_id, channel_id, check_in, check_out, rooms, guests,
      dense_rank() over (order by member_id)::integer as member_no, array_remove(array[
        hashint8extended(member_id, check_in - date '2000-01-01'), hashtextextended(idempotency_key, member_id),
        case when p_counts_devices then hashtextextended(device_id, 0) end], null) as marks
    from unnest(p_requests)
  ), draw as (
    select s.*, d.amount, d.remaining, dense_rank() over (order by d.counter_id)::integer as slot,
      sum(d.amount * s.requests) over (partition by d.counter_id) > d.remaining as can_run_out
    from (
      select channel_id, check_in, check_out, rooms, guests, count(*) as requests from wanted
      group by channel_id, check_in, check_out, rooms, guests) s,
      sale.draws(p_campaign.id, p_room_type_id, s.channel_id, s.check_in, s.check_out, s.rooms, s.guests) d
  ), stay as materialized (
    select channel_id, check_in, check_out, rooms, guests,
      coalesce(array_agg(slot) filter (where can_run_out), '{}') as slots,
      array_agg(amount) filter (where can_run_out) as amounts,
      exists (select from unnest(p_stuck_nights) where night >= check_in and night < check_out) as is_stuck
    from draw group by channel_id, check_in, check_out, rooms, guests
  )
  select w.n, s.is_stuck or w.member_id = any (p_stuck_member_ids), w.marks, s.slots, s.amounts,
    array(select min(remaining) from draw group by slot order by slot), w.member_no, rooms * (check_out - check_in),
    case when m.is_paused then 0 else p_campaign.unpaid_room_nights - m.unpaid_room_nights end,
    case when p_campaign.status = 'SEED' then p_campaign.seed_orders_per_member - m.seed_orders end
  from wanted w join stay s using (channel_id, check_in, check_out, rooms, guests),
    sale.standing(p_campaign, w.member_id, p_now) m
$$;

create or replace function sale.fits(p_slots integer[], p_amounts integer[], p_left integer[]) returns boolean
language plpgsql immutable as $$
begin
  for i in 1 .. cardinality(p_slots) loop
    if p_left[p_slots[i]] < p_amounts[i] then
      return false;
    end if;
  end loop;
  return true;
end $$;

-- Returns, by each request's `n`, TAKEN, SOLD_OUT, LIMITED (its member may hold no more), STUCK (the lock of a night or
-- of its member was not to be had) or TWIN (it was judged without knowing of an order that this batch makes before it).
-- The caller holds the campaign.
create or replace function sale.admit(
  p_campaign sale.campaign, p_room_type_id bigint, p_requests sale.request[], p_counts_devices boolean
) returns text[]
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_stuck_member_ids bigint[];
  v_stuck_nights stock.room_night[];
  v_claim record;
  v_verdict text;
  v_verdicts text[] := '{}';
  -- The batch so far: what is left in each slot, what each member has been given, and the marks of its orders.
  v_left integer[];
  v_room_nights integer[] := '{}';
  v_orders integer[] := '{}';
  v_marks bigint[] := '{}';
begin
  v_stuck_member_ids := sale.try_lock_members(array(select member_id from unnest(p_requests)));
  v_stuck_nights := stock.try_lock_nights(array(
    select distinct (p_room_type_id, check_in + i)::stock.room_night
    from (select distinct check_in, check_out from unnest(p_requests)) stay,
      generate_series(0, check_out - check_in - 1) i));

  for v_claim in
    select * from sale.claims(p_campaign, p_room_type_id, p_requests, p_counts_devices, v_stuck_member_ids,
      v_stuck_nights, v_now)
    order by n
  loop
    if v_left is null then
      v_left := v_claim.left_in_slots;
    end if;
    v_verdict := case
      when v_claim.is_stuck then 'STUCK'
      when v_claim.marks && v_marks then 'TWIN'
      when coalesce(v_room_nights[v_claim.member_no], 0) + v_claim.room_nights > v_claim.room_nights_left
        or coalesce(v_orders[v_claim.member_no], 0) >= v_claim.orders_left then 'LIMITED'
      when not sale.fits(v_claim.slots, v_claim.amounts, v_left) then 'SOLD_OUT'
      else 'TAKEN'
    end;
    v_verdicts[v_claim.n] := v_verdict;
    continue when v_verdict <> 'TAKEN';

    for i in 1 .. cardinality(v_claim.slots) loop
      v_left[v_claim.slots[i]] := v_left[v_claim.slots[i]] - v_claim.amounts[i];
    end loop;
    v_room_nights[v_claim.member_no] := coalesce(v_room_nights[v_claim.member_no], 0) + v_claim.room_nights;
    v_orders[v_claim.member_no] := coalesce(v_orders[v_claim.member_no], 0) + 1;
    v_marks := v_marks || v_claim.marks;
  end loop;
  return v_verdicts;
end $$;
