-- Loading rate sheets and allotment grids: a few statements, however many nights there are.
-- `p_room_type_ids` has the room type of each `place_no`, or null where a problem left it unknown.

create or replace function stock.rate_nights(p_rates stock.rate[], p_room_type_ids bigint[])
returns table (
  sheet_no integer, row_no integer, column_name text, place_no integer, room_type_id bigint, night date, total integer,
  proto_price numeric, settlement_price numeric, list_price numeric, stop_sell boolean, release_days integer
)
language sql immutable as $$
  select sheet_no, row_no, column_name, place_no, room_type_id, night, total, proto_price, settlement_price, list_price,
    stop_sell, release_days
  from (
    select r.*, p_room_type_ids[r.place_no] as room_type_id,
      r.first_night + generate_series(0, r.last_night - r.first_night) as night
    from unnest(p_rates) r where p_room_type_ids[r.place_no] is not null
  ) nights
  where weekdays is null or strpos(weekdays, date_part('isodow', night)::text) > 0
$$;

-- The room types that have a night in more than one range. Only their rows need comparing with each other, so
-- `p_shared_ids` has just them and `p_plain_ids` the rest, each at its `place_no`.
create or replace function stock.overlapping_room_types(p_rates stock.rate[], p_room_type_ids bigint[]) returns bigint[]
language sql immutable as $$
  select coalesce(array_agg(distinct room_type_id), '{}') from (
    select p_room_type_ids[place_no] as room_type_id,
      first_night <= lag(last_night) over (partition by p_room_type_ids[place_no] order by first_night) as overlapping
    from unnest(p_rates)
  ) ranges
  where overlapping and room_type_id is not null
$$;

-- Rows may each say something of one night, but never two different things of one value.
create or replace function stock.rate_conflicts(p_rates stock.rate[], p_room_type_ids bigint[], p_sheets jsonb)
returns core.remark[]
language sql immutable as $$
  with conflict as (
    select night, min(array[sheet_no, row_no]) as earlier, max(array[sheet_no, row_no]) as later
    from stock.rate_nights(p_rates, p_room_type_ids)
    group by room_type_id, night
    having min(total) < max(total) or min(proto_price) < max(proto_price) or min(list_price) < max(list_price)
      or min(settlement_price) < max(settlement_price) or bool_and(stop_sell) < bool_or(stop_sell)
      or min(release_days) < max(release_days)
  )
  select array(
    select distinct on (later) (p_sheets ->> later[1], later[2], null, 'RATE_CONFLICT',
      array[to_char(night, 'YYYY-MM-DD'), p_sheets ->> earlier[1], earlier[2]::text])::core.remark
    from conflict order by later, night limit core.most_reported())
$$;

-- Every night of every row, with the values that the calendar would then have. Where rows share a night each carries
-- what they say together, and only one of them `writes`. `outcome` is 1 for a total below what is held, 2 for
-- changed, 3 for new and 4 for unchanged, and a row's outcome is the least of its nights'.
create or replace function stock.compare_nights(
  p_rates stock.rate[], p_shared_ids bigint[], p_plain_ids bigint[], p_from date, p_to date
) returns table (
  sheet_no integer, row_no integer, column_name text, place_no integer, writes boolean, outcome integer,
  room_type_id bigint, night date, held integer, total integer, proto_price numeric, settlement_price numeric,
  list_price numeric, stop_sell boolean, release_days integer, changed_bits integer, has_price_row boolean
)
language sql stable as $$
  select n.sheet_no, n.row_no, n.column_name, n.place_no, n.writes,
    case when c.night is null then 3 when v.total < c.held then 1 when changed.bits <> 0 then 2 else 4 end,
    n.room_type_id, n.night, c.held, v.*, changed.bits, p.night is not null
  from (
    select *, true as writes from stock.rate_nights(p_rates, p_plain_ids)
    union all
    select sheet_no, row_no, column_name, place_no, room_type_id, night, max(total) over w, max(proto_price) over w,
      max(settlement_price) over w, max(list_price) over w, bool_or(stop_sell) over w, max(release_days) over w,
      row_number() over w = 1
    from stock.rate_nights(p_rates, p_shared_ids) where p_shared_ids is not null
    window w as (partition by room_type_id, night)
  ) n
  left join stock.calendar c on c.room_type_id = n.room_type_id and c.night = n.night
    and c.room_type_id = any (p_plain_ids || p_shared_ids) and c.night between p_from and p_to
  left join stock.price p on p.room_type_id = n.room_type_id and p.night = n.night
    and p.room_type_id = any (p_plain_ids || p_shared_ids) and p.night between p_from and p_to,
  lateral (
    select coalesce(n.total, c.total, 0), nullif(coalesce(n.proto_price, p.proto_price), 'NaN'),
      nullif(coalesce(n.settlement_price, p.settlement_price), 'NaN'),
      nullif(coalesce(n.list_price, p.list_price), 'NaN'),
      coalesce(n.stop_sell, c.stop_sell, false), coalesce(n.release_days, c.release_days, 0)
  ) v (total, proto_price, settlement_price, list_price, stop_sell, release_days),
  lateral (
    select stock.changed_bits(
      (c.room_type_id, c.night, c.total, c.held, p.proto_price, p.settlement_price, p.list_price, c.stop_sell,
        c.release_days, p.group_price)::stock.priced_night,
      v.total, v.proto_price, v.settlement_price, v.list_price, v.stop_sell, v.release_days, p.group_price)
  ) changed (bits)
$$;

-- The only writing of an import that a booking can wait for, so it comes last. The caller holds the hotels, so only
-- `held` can have moved, and that is looked at again under each row's lock.
-- Every night exists already. Unlike an UPDATE, an INSERT takes its rows in the order that it is given them.
create or replace function stock.rewrite_counts(p_nights stock.calendar[]) returns void
language plpgsql volatile as $$
begin
  perform core.keep_long_try(), core.limit_wait();
  insert into stock.calendar as c
  select * from unnest(p_nights) order by stock.period(night) desc, room_type_id, night
  on conflict (room_type_id, night) do update
  set stop_sell = excluded.stop_sell, release_days = excluded.release_days,
    total = case when excluded.total >= c.held then excluded.total
      else stock.fail_night('TOTAL_BELOW_HELD', c.room_type_id, c.night, excluded.total, c.held) end;
end $$;

-- For an import that compared with no lock: locks the hotels that it changes, and raises HF002 if any of the file's
-- room types is no longer at `p_compared_version`.
create or replace function stock.lock_compared(p_changed_ids bigint[], p_file_ids bigint[], p_compared_version text)
returns boolean
language plpgsql volatile set enable_nestloop = on as $$
begin
  perform core.keep_long_try();
  perform stock.lock_hotels(array(select hotel_id from stock.room_type where id = any (p_changed_ids)));
  if core.version('room_type', p_file_ids) <> p_compared_version then
    raise sqlstate 'HF002';
  end if;
  return true;
end $$;

-- Compares, counts, and writes if told to. The calendar is read once, for the file's room types and dates, and hashed.
-- `p_compared_version` is null if the caller holds the hotels already.
create or replace function stock.apply_rates(
  p_actor_id bigint, p_places jsonb, p_rates stock.rate[], p_shared_ids bigint[], p_plain_ids bigint[], p_sheets jsonb,
  p_writes boolean, p_compared_version text, out o_tally jsonb, out o_problems core.remark[]
)
language plpgsql volatile set enable_nestloop = off set enable_mergejoin = off as $$
declare
  v_from date;
  v_to date;
  v_recounted stock.calendar[];
  v_details jsonb;
  v_is_open boolean;
begin
  select min((r).first_night), max((r).last_night) into v_from, v_to from (select unnest(p_rates)) rates (r);
  with change as materialized (
    select * from stock.compare_nights(p_rates, p_shared_ids, p_plain_ids, v_from, v_to)
  ), gate as materialized (
    select case when p_writes and p_compared_version is not null then stock.lock_compared(
      array(select distinct room_type_id from change where outcome in (2, 3)), p_plain_ids || p_shared_ids,
      p_compared_version) else p_writes end as is_open
  ), added as (
    insert into stock.calendar (room_type_id, night, total, stop_sell, release_days)
    select room_type_id, night, total, stop_sell, release_days
    from change where (select is_open from gate) and writes and outcome = 3
  ), priced as (
    insert into stock.price (room_type_id, night, proto_price, settlement_price, list_price)
    select room_type_id, night, proto_price, settlement_price, list_price
    from change where (select is_open from gate) and writes and stock.changes_prices(changed_bits) and not has_price_row
  ), repriced as (
    update stock.price p
    set (proto_price, settlement_price, list_price) = (n.proto_price, n.settlement_price, n.list_price)
    from change n
    where (select is_open from gate) and writes and stock.changes_prices(changed_bits) and has_price_row
      and p.room_type_id = n.room_type_id and p.night = n.night
      and p.room_type_id = any (p_plain_ids || p_shared_ids) and p.night between v_from and v_to
  ), sheet_row as materialized (
    select sheet_no, row_no, min(place_no) as place_no, min(outcome) as outcome from change group by sheet_no, row_no
  ), alike as (
    -- Most are one unbroken run, and to merge that night by night is dear.
    select room_type_id, changed_bits, case when count(*) = max(night) - min(night) + 1
      then multirange(daterange(min(night), max(night) + 1)) else stock.runs_of(array_agg(night)) end as nights
    from change where p_writes and writes and changed_bits <> 0 group by room_type_id, changed_bits
  )
  select (
      select jsonb_build_object('changed', count(*) filter (where outcome = 2),
        'new', count(*) filter (where outcome = 3), 'unchanged', count(*) filter (where outcome = 4))
      from sheet_row
    ) || jsonb_build_object(
      'totals', jsonb_build_object('changedNights', count(*) filter (where writes and outcome = 2),
        'newNights', count(*) filter (where writes and outcome = 3)),
      'rows', array(
        select jsonb_build_object('sheet', p_sheets ->> sheet_no, 'row', row_no,
          'outcome', ('{refused,changed,new,unchanged}'::text[])[outcome],
          'subject', concat_ws(' ', p_places -> place_no - 1 ->> 'hotel', p_places -> place_no - 1 ->> 'roomType'))
        from (
          select * from sheet_row where outcome > 1 order by outcome, sheet_no, row_no limit core.most_reported()
        ) shown)),
    case when min(outcome) = 1 then array(
      select distinct on (sheet_no, row_no, column_name) (
        p_sheets ->> sheet_no, row_no, column_name, 'TOTAL_BELOW_HELD',
        array[p_places -> place_no - 1 ->> 'hotel', p_places -> place_no - 1 ->> 'roomType',
          to_char(night, 'YYYY-MM-DD'), total::text, held::text])::core.remark
      from change where outcome = 1 order by sheet_no, row_no, column_name, night limit core.most_reported()) end,
    array_agg((room_type_id, night, total, held, stop_sell, release_days)::stock.calendar)
      filter (where outcome = 2 and writes and p_writes and stock.changes_counts(changed_bits)),
    (select jsonb_object_agg(room_type_id, detail) from (
      select room_type_id, stock.changed_nights(array_agg(changed_bits), array_agg(nights)) as detail
      from alike group by room_type_id) by_room_type),
    -- Last, so that the hotels are locked only when the rest is worked out.
    (select is_open from gate)
  into o_tally, o_problems, v_recounted, v_details, v_is_open
  from change;
  if v_is_open and o_problems is null then
    perform core.record(p_actor_id, 'IMPORT_CALENDAR', 'room_type', key::bigint, value) from jsonb_each(v_details);
    perform stock.rewrite_counts(v_recounted);
  end if;
end $$;

-- Refuses if a value that the file gives has changed since its preview. Only the rows of room types that have changed
-- at all are spread into nights.
create or replace function stock.check_rates_seen(p_rates stock.rate[], p_room_type_ids bigint[], p_version text)
returns void
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_touched_ids bigint[];
begin
  select array_agg(touched.room_type_id order by n) into v_touched_ids
  from unnest(p_room_type_ids) with ordinality places (room_type_id, n)
  left join (select distinct room_type_id from stock.unseen_nights(p_room_type_ids, p_version)) touched
    using (room_type_id)
  having count(touched.room_type_id) > 0;
  if not found then
    return;
  end if;
  perform stock.fail_stale_night(change, array[field], night) from (
    select u.change, u.field, n.night
    from stock.unseen_nights(p_room_type_ids, p_version) u
    join stock.rate_nights(p_rates, v_touched_ids) n on n.room_type_id = u.room_type_id and u.nights @> n.night
    where stock.night_terms(n.total, n.proto_price, n.settlement_price, n.list_price, n.stop_sell, n.release_days)
      ->> u.field is not null
    limit 1
  ) met;
end $$;

-- What stock.set_calendar would refuse too.
create or replace function stock.rates_out_of_range(p_rates stock.rate[], p_sheets jsonb) returns core.remark[]
language sql immutable as $$
  select array(
    select (p_sheets ->> sheet_no, row_no, null, fault[1], fault[2:])::core.remark
    from unnest(p_rates), lateral (select case
      when last_night - first_night >= 1100 then '{RATE_RANGE_TOO_LONG,1100}'
      when release_days not between 0 and 3650 then '{FIELD_OUT_OF_RANGE,releaseDays,0,3650}'
      when total not between 0 and 1000000 then '{FIELD_OUT_OF_RANGE,total,0,1000000}'
      when least(proto_price, settlement_price, list_price) < 0 then '{FIELD_NOT_MONEY,price}'::text[]
    end) checked (fault)
    where fault is not null limit core.most_reported())
$$;

-- Does an import's work, and undoes a preview's. Unless `p_locks_first`, it locks no hotel until it has compared.
create or replace function stock.load_rates(
  p_actor_id bigint, p_places jsonb, p_rates stock.rate[], p_findings jsonb, p_preview boolean, p_version text,
  p_locks_first boolean
) returns jsonb
language plpgsql volatile as $$
declare
  v_sheets constant jsonb := p_findings -> 'sheets';
  v_places record;
  v_compared_version text;
  v_overlapping bigint[];
  v_shared_ids bigint[];
  v_plain_ids bigint[];
  v_applied record;
  v_problems core.remark[];
  v_tally jsonb;
begin
  begin
    v_places := stock.settle_places(p_actor_id, p_places, p_locks_first);
    v_compared_version := case when not p_locks_first then core.version('room_type', v_places.o_room_type_ids) end;
    v_overlapping := stock.overlapping_room_types(p_rates, v_places.o_room_type_ids);
    select array_agg(case when id = any (v_overlapping) then id end order by n) filter (where v_overlapping <> '{}'),
      array_agg(case when id <> all (v_overlapping) then id end order by n)
    into v_shared_ids, v_plain_ids
    from unnest(v_places.o_room_type_ids) with ordinality as places (id, n);

    v_problems := stock.rates_out_of_range(p_rates, v_sheets);
    if v_shared_ids is not null then
      v_problems := v_problems || stock.rate_conflicts(p_rates, v_shared_ids, v_sheets);
    end if;
    if v_problems <> '{}' then
      p_rates := array(select r from unnest(p_rates) r
        where (v_sheets ->> sheet_no, row_no) not in (select sheet, row_no from unnest(v_problems)));
    end if;
    v_problems := v_problems || v_places.o_problems;

    if p_preview is not true and p_version is not null then
      perform stock.check_rates_seen(p_rates, v_places.o_room_type_ids, p_version);
    end if;
    v_applied := stock.apply_rates(p_actor_id, p_places, p_rates, v_shared_ids, v_plain_ids, v_sheets,
      p_writes => p_preview is not true and v_problems = '{}' and p_findings -> 'problems' = '[]',
      p_compared_version => v_compared_version);
    v_tally := jsonb_set(v_applied.o_tally, '{totals}', v_applied.o_tally -> 'totals' || v_places.o_totals);
    if (v_tally -> 'new')::integer + (v_tally -> 'changed')::integer > 0 then
      perform core.record(p_actor_id, 'IMPORT_RATES', 'import', 0, v_tally -> 'totals' || jsonb_build_object(
        'fileName', p_findings -> 'file_name', 'roomTypeIds', v_places.o_room_type_ids));
    end if;
    perform core.undo_preview(p_preview);
  exception
    when sqlstate 'HF001' then null;
    when lock_not_available or deadlock_detected then perform core.fail_busy(sqlstate);
  end;
  return core.conclude_import(p_findings, v_problems || v_applied.o_problems, v_places.o_notes, v_tally, p_preview);
end $$;

create or replace function stock.import_rates(
  p_actor_id bigint, p_places jsonb, p_rates stock.rate[], p_findings jsonb, p_preview boolean = false,
  p_version text = null
) returns jsonb
language plpgsql volatile set work_mem = '64MB' as $$
declare
  v_room_type_ids bigint[];
  v_shown jsonb;
  v_locks_first boolean;
begin
  perform core.begin_command(p_actor_id, 'stock.import_rates');
  v_room_type_ids := array(select room_type_ids[1] from stock.match_places(p_places));
  -- First, so that it counts no audit row that the preview will undo.
  v_shown := jsonb_build_object('version', case when p_preview then core.version('room_type', v_room_type_ids) end);
  -- A new room type needs its hotel at once, and to take the others later would break the lock order.
  v_locks_first := p_preview is not true and array_position(v_room_type_ids, null) is not null;
  begin
    return stock.load_rates(p_actor_id, p_places, p_rates, p_findings, p_preview, p_version, v_locks_first) || v_shown;
  exception when sqlstate 'HF002' then
    perform core.keep_long_try();
    return stock.load_rates(p_actor_id, p_places, p_rates, p_findings, p_preview, p_version, true) || v_shown;
  end;
end $$;
call core.expose('stock.import_rates', stock.keepers(),
  'Load a rate sheet or an allotment grid, all or nothing. New hotels and room types are created.',
  p_server_only => true);
