-- The one stock ledger. stock.move_holds is the only writer of `stock.hold` and of `calendar.held`.

call core.guard('stock.hold', 'Holds follow their holder: call house.submit, house.update_placement or house.clear.');

-- Within `releaseDays` of today, unsold rooms have gone back to the hotel. 0 means that they never do.
create or replace function stock.is_released(p_night date, p_release_days integer) returns boolean
language sql stable as $$
  select p_release_days > 0 and p_night < core.today() + p_release_days
$$;

-- How many more rooms a night can give.
create or replace function stock.bookable(p_night stock.calendar) returns integer
language sql stable as $$
  select case when p_night.stop_sell or stock.is_released(p_night.night, p_night.release_days) then 0
    else p_night.total - p_night.held end
$$;

create or replace function stock.fail_short(p_room_type_id bigint, p_night date, p_wanted integer) returns void
language plpgsql volatile as $$
declare
  v_night stock.calendar;
begin
  select * into v_night from stock.calendar where room_type_id = p_room_type_id and night = p_night;
  perform stock.fail_night(
    case
      when v_night.stop_sell then 'STOCK_STOPPED'
      when stock.is_released(p_night, v_night.release_days) then 'STOCK_RELEASED'
      else 'STOCK_SHORT'
    end, p_room_type_id, p_night, p_wanted, coalesce(v_night.total - v_night.held, 0));
end $$;

-- Releases every open hold of `p_released_ids` and takes `p_taken`, or refuses with 809010. Each night moves by
-- its net difference only, so a holder can keep or shrink its hold on a night that is full or closed.
-- The caller holds whatever lock protects the holders themselves.
create or replace function stock.move_holds(p_holder_kind text, p_released_ids bigint[], p_taken stock.demand[])
returns void
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_returned stock.demand[];
  v_move stock.demand;
begin
  if cardinality(p_released_ids) > 0 then
    with released as (
      update stock.hold set released_at = v_now
      where holder_id = any (p_released_ids) and holder_kind = p_holder_kind and released_at is null
      returning (holder_id, room_type_id, night, -rooms)::stock.demand as returned
    )
    select array_agg(returned) into v_returned from released;
  end if;

  -- A statement per night, in the lock order: it takes the row's lock and does its work in one visit.
  for v_move in
    select null::bigint, room_type_id, night, sum(rooms)::integer from unnest(v_returned || p_taken)
    group by room_type_id, night having sum(rooms) <> 0 order by room_type_id, night
  loop
    if not core.is_first_try() then
      perform core.limit_wait();
    end if;
    update stock.calendar c set held = c.held + v_move.rooms
    where c.room_type_id = v_move.room_type_id and c.night = v_move.night and v_move.rooms <= stock.bookable(c);
    if not found then
      perform stock.fail_short(v_move.room_type_id, v_move.night, v_move.rooms);
    end if;
  end loop;

  if cardinality(p_taken) > 0 then
    insert into stock.hold (holder_kind, holder_id, room_type_id, night, rooms, taken_at)
    select p_holder_kind, holder_id, room_type_id, night, rooms, v_now from unnest(p_taken);
  end if;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, (v_move.room_type_id, v_move.night)::text);
end $$;
