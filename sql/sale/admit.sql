-- The second half of the order path: of the requests that were judged good, which get rooms? First come, first served.
--
-- A batch waits only briefly for a lock. What it could not decide comes back as BUSY, and the server sends it again
-- with the next batch, until `house.lock_wait` is up. So a stuck lock delays only those who need it.

create or replace function sale.try_lock_campaign(p_campaign_id bigint) returns boolean
language plpgsql volatile set lock_timeout = '150ms' as $$
begin
  if not pg_try_advisory_xact_lock(core.lock_key('sale:campaign', p_campaign_id)) then
    perform pg_advisory_xact_lock(core.lock_key('sale:campaign', p_campaign_id));
  end if;
  -- Held by now, so this only checks the isolation level.
  perform core.lock('sale:campaign', p_campaign_id);
  return true;
exception when lock_not_available or deadlock_detected then
  return false;
end $$;

-- Returns the nights that it could not lock.
create or replace function sale.try_lock_nights(p_room_type_id bigint, p_nights date[]) returns date[]
language plpgsql volatile set lock_timeout = '100ms' as $$
begin
  perform from stock.calendar where room_type_id = p_room_type_id and night = any (p_nights)
  order by night for no key update;
  return '{}';
exception when lock_not_available or deadlock_detected then
  return array(
    select unnest(p_nights)
    except
    select * from (
      select night from stock.calendar where room_type_id = p_room_type_id and night = any (p_nights)
      for no key update skip locked
    ) free);
end $$;

-- Returns, by each request's `n`, TAKEN, SOLD_OUT, STUCK (a night's lock was not to be had) or TWIN. A twin was judged
-- without knowing of an order that this batch makes before it: one of the same member, date, key or counted device.
-- The caller holds the campaign.
create or replace function sale.admit(
  p_campaign_id bigint, p_room_type_id bigint, p_requests sale.request[], p_counts_devices boolean
) returns text[]
language plpgsql volatile as $$
declare
  v_stuck_nights date[];
  v_left integer[];
  v_made bigint[] := '{}';
  v_verdicts text[] := '{}';
  v_wanted record;
  v_slots integer[];
  v_amounts integer[];
begin
  v_stuck_nights := sale.try_lock_nights(p_room_type_id, array(
    select distinct check_in + i
    from (select distinct check_in, check_out from unnest(p_requests) where lines is not null) stay,
      generate_series(0, check_out - check_in - 1) i));

  <<requests>>
  for v_wanted in
    with wanted as (
      select n, channel_id, check_in, check_out, rooms, guests, array_remove(array[
        hashint8extended(member_id, check_in - date '2000-01-01'), hashtextextended(idempotency_key, member_id),
        case when p_counts_devices then hashtextextended(device_id, 0) end], null) as marks
      from unnest(p_requests) where lines is not null
    ), draw as (
      select s.*, d.amount, d.remaining, dense_rank() over (order by d.counter_id)::integer as slot
      from (select distinct channel_id, check_in, check_out, rooms, guests from wanted) s,
        sale.draws(p_campaign_id, p_room_type_id, s.channel_id, s.check_in, s.check_out, s.rooms, s.guests) d
    ), stay as materialized (
      select channel_id, check_in, check_out, rooms, guests, array_agg(slot) as slots, array_agg(amount) as amounts,
        exists (select from unnest(v_stuck_nights) night where night >= check_in and night < check_out) as is_stuck
      from draw group by channel_id, check_in, check_out, rooms, guests
    )
    select w.n, w.marks, s.slots, s.amounts, s.is_stuck,
      array(select min(remaining) from draw group by slot order by slot) as all_left
    from wanted w join stay s using (channel_id, check_in, check_out, rooms, guests)
    order by w.n
  loop
    if v_left is null then
      v_left := v_wanted.all_left;
    end if;
    if v_wanted.is_stuck or v_wanted.marks && v_made then
      v_verdicts[v_wanted.n] := case when v_wanted.is_stuck then 'STUCK' else 'TWIN' end;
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
    v_made := v_made || v_wanted.marks;
    v_verdicts[v_wanted.n] := 'TAKEN';
  end loop;
  return v_verdicts;
end $$;
