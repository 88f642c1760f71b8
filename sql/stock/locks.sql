-- Row locks on the catalogue: hotels first, then calendar rows. They are taken one at a time, because
-- lock_timeout counts per lock and each wait may have only the time that is left.

-- Whoever creates calendar rows holds their hotel, so no insert ever waits for another, out of order.
create or replace function stock.lock_hotels(p_hotel_ids bigint[]) returns void
language plpgsql volatile as $$
declare
  v_hotel_id bigint;
begin
  for v_hotel_id in select distinct id from unnest(p_hotel_ids) id order by id loop
    perform core.limit_wait();
    perform from stock.hotel where id = v_hotel_id for no key update;
    if not found then
      perform core.fail('NOT_FOUND', 'hotelId', v_hotel_id::text);
    end if;
  end loop;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, 'hotel ' || v_hotel_id);
end $$;

create or replace function stock.lock_nights(p_nights stock.room_night[]) returns void
language plpgsql volatile as $$
declare
  v_wanted stock.room_night;
begin
  for v_wanted in select distinct room_type_id, night from unnest(p_nights) order by room_type_id, night loop
    perform core.limit_wait();
    perform from stock.calendar where room_type_id = v_wanted.room_type_id and night = v_wanted.night for no key update;
  end loop;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, v_wanted::text);
end $$;
