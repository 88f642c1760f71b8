-- Finding hotels and room types by the names that a file gives them. A place is {"hotel", "city", "roomType", "at"}.

-- What each place could mean; null where nothing. Of several alike, a hotel's and a town's own name win over their
-- other names, and then what is spelled exactly so.
create or replace function stock.match_places(p_places jsonb)
returns table (place_no integer, place jsonb, hotel_ids bigint[], room_type_ids bigint[])
language sql stable set enable_seqscan = on set enable_nestloop = off as $$
  with given as materialized (
    select n::integer as place_no, p as place, core.name_key(p ->> 'hotel') as hotel_key,
      stock.town_key(p ->> 'city') as town_key, core.name_key(p ->> 'roomType') as room_type_key
    from jsonb_array_elements(p_places) with ordinality as places (p, n)
  ), named as materialized (
    select h.id, h.name, h.city, stock.town_key(h.city) as town_key, known.key, known.n = 1 as is_own
    from stock.hotel h, unnest(stock.name_keys(h)) with ordinality known (key, n)
  ), hotel as (
    select distinct on (g.place_no) g.place_no, array_agg(h.id) as ids
    from given g
    join named h on h.key = g.hotel_key and (g.town_key is null or h.town_key = g.town_key),
    lateral (
      select 8 * h.is_own::integer + 4 * (core.city_key(h.city) = core.city_key(g.place ->> 'city') is true)::integer
        + (h.name = g.place ->> 'hotel')::integer + (h.city = g.place ->> 'city' is true)::integer
    ) fit (score)
    group by g.place_no, fit.score order by g.place_no, fit.score desc
  ), room_type as (
    select distinct on (g.place_no) g.place_no, array_agg(t.id) as ids
    from given g
    join hotel h on h.place_no = g.place_no and cardinality(h.ids) = 1
    join stock.room_type t on t.hotel_id = h.ids[1] and core.name_key(t.name) = g.room_type_key
    group by g.place_no, t.name = g.place ->> 'roomType' order by g.place_no, t.name = g.place ->> 'roomType' desc
  )
  select g.place_no, g.place, h.ids, t.ids
  from given g left join hotel h using (place_no) left join room_type t using (place_no)
$$;

-- Each of the two returns a note for whatever it created.
create or replace function stock.create_missing_hotels(p_actor_id bigint, p_places jsonb) returns core.remark[]
language plpgsql volatile as $$
declare
  v_place jsonb;
  v_hotel stock.hotel;
  v_notes core.remark[] := '{}';
begin
  -- In a fixed order, so that two imports of the same new hotels cannot deadlock.
  for v_place in
    select distinct on (stock.town_key(place ->> 'city'), core.name_key(place ->> 'hotel')) place
    from stock.match_places(p_places) where hotel_ids is null and place ? 'city'
    order by stock.town_key(place ->> 'city'), core.name_key(place ->> 'hotel'), place ? 'settleType' desc, place_no
  loop
    insert into stock.hotel (name, city, settle_type)
    values (core.required_text(v_place ->> 'hotel', 'hotel', 100), core.required_text(v_place ->> 'city', 'city', 50),
      stock.settle_type(coalesce(v_place ->> 'settleType', 'sign'), 'settleType'))
    on conflict do nothing
    returning * into v_hotel;
    continue when not found;
    perform core.record(p_actor_id, 'CREATE_HOTEL', 'hotel', v_hotel.id, stock.hotel_json(v_hotel));
    v_notes := array_append(v_notes, core.remark_at(v_place, 'hotel', 'IMPORT_NEW_HOTEL', v_hotel.name, v_hotel.city,
      '{"cash": "现付", "sign": "签单", "company": "公司结"}'::jsonb ->> v_hotel.settle_type, v_hotel.settle_type));
  end loop;
  return v_notes;
end $$;

-- It locks the hotels that lack one, or with `p_locks_all` every hotel that the places name, until the import ends.
create or replace function stock.create_missing_room_types(p_actor_id bigint, p_places jsonb, p_locks_all boolean)
returns core.remark[]
language plpgsql volatile as $$
declare
  v_missing record;
  v_room_type stock.room_type;
  v_notes core.remark[] := '{}';
begin
  perform stock.lock_hotels(array(
    select hotel_ids[1] from stock.match_places(p_places)
    where cardinality(hotel_ids) = 1 and (p_locks_all or room_type_ids is null)));
  for v_missing in
    select * from (
      select distinct on (hotel_ids[1], core.name_key(place ->> 'roomType')) place_no, place, hotel_ids[1] as hotel_id,
        core.required_text(place ->> 'roomType', 'roomType', 100) as name
      from stock.match_places(p_places) where cardinality(hotel_ids) = 1 and room_type_ids is null
      order by hotel_ids[1], core.name_key(place ->> 'roomType'), place_no
    ) missing order by place_no
  loop
    insert into stock.room_type (hotel_id, name, room_category)
    values (v_missing.hotel_id, v_missing.name, left(v_missing.name, 64))
    returning * into v_room_type;
    perform core.record(p_actor_id, 'CREATE_ROOM_TYPE', 'room_type', v_room_type.id, stock.room_type_json(v_room_type));
    v_notes := array_append(v_notes, core.remark_at(v_missing.place, 'roomType', 'IMPORT_NEW_ROOM_TYPE',
      v_missing.place ->> 'hotel', v_missing.name));
  end loop;
  return v_notes;
end $$;

-- Null unless the place could mean several things.
create or replace function stock.ambiguity(p_place jsonb, p_hotel_ids bigint[], p_room_type_ids bigint[])
returns core.remark
language sql immutable as $$
  select case
    when cardinality(p_hotel_ids) > 1
      then core.remark_at(p_place, 'hotel', 'IMPORT_HOTEL_AMBIGUOUS', p_place ->> 'hotel')
    when cardinality(p_room_type_ids) > 1
      then core.remark_at(p_place, 'roomType', 'IMPORT_ROOM_TYPE_AMBIGUOUS', p_place ->> 'roomType')
  end
$$;

-- Finds or creates the places' room types.
create or replace function stock.settle_places(
  p_actor_id bigint, p_places jsonb, p_locks_all boolean,
  out o_room_type_ids bigint[], out o_totals jsonb, out o_problems core.remark[], out o_notes core.remark[]
)
language plpgsql volatile as $$
declare
  v_hotels constant core.remark[] := stock.create_missing_hotels(p_actor_id, p_places);
  v_room_types constant core.remark[] := stock.create_missing_room_types(p_actor_id, p_places, p_locks_all);
begin
  o_totals := jsonb_build_object('newHotels', cardinality(v_hotels), 'newRoomTypes', cardinality(v_room_types));
  select array_agg(case when cardinality(room_type_ids) = 1 then room_type_ids[1] end order by place_no),
    array_agg(coalesce(stock.ambiguity(place, hotel_ids, room_type_ids),
        core.remark_at(place, 'hotel', 'IMPORT_HOTEL_NEEDS_CITY', place ->> 'hotel')))
      filter (where cardinality(room_type_ids) is distinct from 1),
    v_hotels || v_room_types || array_agg(core.remark_at(place, 'settleType', 'IMPORT_SETTLE_TYPE_KEPT', h.name))
      filter (where h.settle_type <> place ->> 'settleType')
  into o_room_type_ids, o_problems, o_notes
  from stock.match_places(p_places) left join stock.hotel h on h.id = hotel_ids[1] and cardinality(hotel_ids) = 1;
end $$;
