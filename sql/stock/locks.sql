-- Row locks on the catalogue: hotels first, then calendar rows. They are taken one at a time, because
-- lock_timeout counts per lock and each wait may have only the time that is left.

-- Nights are locked by period, the latest first, and within one by room type and night. An import holds each night
-- whose counts it changes from then until it commits, so it holds most briefly the nights that are being booked now.
create or replace function stock.period(p_night date) returns integer
language sql immutable as $$
  select (p_night - date '2000-01-01') / 30
$$;

-- Whoever creates calendar rows holds their hotel, so no insert ever waits for another, out of order.
create or replace function stock.lock_hotels(p_hotel_ids bigint[]) returns void
language plpgsql volatile as $$
declare
  v_hotel_id bigint;
  v_since timestamptz;
begin
  for v_hotel_id in select distinct id from unnest(p_hotel_ids) id order by id loop
    perform from stock.hotel where id = v_hotel_id for no key update skip locked;
    continue when found;
    v_since := clock_timestamp();
    perform core.limit_wait();
    perform from stock.hotel where id = v_hotel_id for no key update;
    if not found then
      perform stock.existing_hotel(v_hotel_id);
    end if;
    perform core.count_wait(v_since);
  end loop;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, 'hotel ' || v_hotel_id);
end $$;

create or replace function stock.lock_nights(p_nights stock.room_night[]) returns void
language plpgsql volatile as $$
declare
  v_wanted stock.room_night;
  v_since timestamptz;
begin
  for v_wanted in
    select room_type_id, night from unnest(p_nights)
    group by room_type_id, night order by stock.period(night) desc, room_type_id, night
  loop
    perform from stock.calendar where room_type_id = v_wanted.room_type_id and night = v_wanted.night
    for no key update skip locked;
    continue when found;
    v_since := clock_timestamp();
    perform core.limit_wait();
    perform from stock.calendar where room_type_id = v_wanted.room_type_id and night = v_wanted.night for no key update;
    perform core.count_wait(v_since) where found;
  end loop;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, v_wanted::text);
end $$;

-- Waits only briefly, and returns the nights that it could not lock.
-- The planner's settings keep it to a look-up for each night.
create or replace function stock.try_lock_nights(p_nights stock.room_night[]) returns stock.room_night[]
language plpgsql volatile
set lock_timeout = '100ms' set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
begin
  perform from unnest(p_nights) join stock.calendar c using (room_type_id, night)
  order by stock.period(night) desc, room_type_id, night for no key update of c;
  return '{}';
exception when lock_not_available or deadlock_detected then
  return array(
    select w from unnest(p_nights) w
    where (select true from stock.calendar where room_type_id = w.room_type_id and night = w.night
      for no key update skip locked) is null);
end $$;
