-- The one stock ledger. stock.move_holds is the only writer of `stock.hold` and of `calendar.held`.

call core.guard('stock.hold', 'Holds follow their holder: call house.submit, house.update_placement or house.clear.');

-- Within `releaseDays` of today, unsold rooms have gone back to the hotel. 0 means that they never do.
create or replace function stock.is_released(p_night date, p_release_days integer, p_today date) returns boolean
language sql immutable as $$
  select p_release_days > 0 and p_night < p_today + p_release_days
$$;

-- How many more rooms a night can give. Whoever asks about thousands of nights reads the clock once.
create or replace function stock.bookable_on(p_night stock.calendar, p_today date) returns integer
language sql immutable as $$
  select case when p_night.stop_sell or stock.is_released(p_night.night, p_night.release_days, p_today) then 0
    else p_night.total - p_night.held end
$$;

create or replace function stock.bookable(p_night stock.calendar) returns integer
language sql stable as $$
  select stock.bookable_on(p_night, core.today())
$$;

-- The name of the refusal, for a night that cannot give what is wanted.
create or replace function stock.why_short(p_night stock.calendar) returns text
language sql stable as $$
  select case when p_night.stop_sell then 'STOCK_STOPPED'
    when stock.is_released(p_night.night, p_night.release_days, core.today()) then 'STOCK_RELEASED'
    else 'STOCK_SHORT' end
$$;

-- Never returns. It is typed so that it can stand in place of a number of rooms.
-- Where `p_moves` also return rooms of that night, `p_wanted` is what is wanted on top of those.
create or replace function stock.fail_short(
  p_room_type_id bigint, p_night date, p_wanted integer, p_moves stock.demand[] = null
) returns integer
language plpgsql volatile as $$
declare
  v_held constant integer := (
    select -sum(rooms) from unnest(p_moves) where room_type_id = p_room_type_id and night = p_night and rooms < 0);
  v_night stock.calendar;
begin
  select * into v_night from stock.calendar where room_type_id = p_room_type_id and night = p_night;
  perform stock.fail_night(
    stock.why_short(v_night) || case when v_held is null then '' else '_FOR_MORE' end,
    p_room_type_id, p_night, p_wanted, coalesce(v_night.total - v_night.held, 0), v_held);
  return null;
end $$;

-- Releases every open hold of `p_released_ids` and takes `p_taken`, or refuses with 809010. Each night moves by
-- its net difference only, so a holder can keep or shrink its hold on a night that is full or closed.
-- The caller holds whatever lock protects the holders themselves.
--
-- The settings keep the planner to a look-up for each night.
create or replace function stock.move_holds(p_holder_kind text, p_released_ids bigint[], p_taken stock.demand[])
returns void
language plpgsql volatile set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  v_now constant timestamptz := core.now();
  v_moves stock.demand[] := p_taken;
begin
  if cardinality(p_released_ids) > 0 then
    with released as (
      update stock.hold set released_at = v_now
      where holder_id = any (p_released_ids) and holder_kind = p_holder_kind and released_at is null
      returning (holder_id, room_type_id, night, -rooms)::stock.demand as returned
    )
    select array_agg(returned) || p_taken into v_moves from released;
  end if;

  if cardinality(p_taken) > 0 then
    insert into stock.hold (holder_kind, holder_id, room_type_id, night, taken_at, rooms)
    select p_holder_kind, d.holder_id, d.room_type_id, d.night, v_now, coalesce(
      (select d.rooms from stock.calendar c where c.room_type_id = d.room_type_id and c.night = d.night),
      stock.fail_short(d.room_type_id, d.night, d.rooms))
    from unnest(p_taken) d;
  end if;

  -- Last, because others want these rows too. A first try gives up long before a deadlock could matter.
  if not core.is_first_try() then
    perform stock.lock_nights(array(
      select (room_type_id, night)::stock.room_night from unnest(v_moves)
      group by room_type_id, night having sum(rooms) <> 0));
  end if;
  -- After a wait, PostgreSQL works `held` out again from the new row.
  with move as (
    select room_type_id, night, sum(rooms)::integer as rooms from unnest(v_moves)
    group by room_type_id, night having sum(rooms) <> 0
  ), locked as (
    select m.* from move m join stock.calendar c using (room_type_id, night)
    order by stock.period(night) desc, room_type_id, night for no key update of c
  )
  update stock.calendar c
  set held = c.held + case when m.rooms <= stock.bookable(c) then m.rooms
    else stock.fail_short(c.room_type_id, c.night, m.rooms, v_moves) end
  from locked m where c.room_type_id = m.room_type_id and c.night = m.night;
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate, 'room type ' || v_moves[1].room_type_id);
end $$;
