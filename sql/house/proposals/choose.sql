-- Giving each stay its hotel. The stay with the fewest choices goes first, and later ones count what it was promised.

-- A submit's items for an offer. This alone decides which rooms take our stock: all of a stay's, or none.
create or replace function house.offer_items(p_stay house.stay, p_offer house.offer) returns jsonb
language plpgsql stable as $$
begin
  return (
    select jsonb_agg(jsonb_build_object('requirementId', n.requirement_id, 'dayNumber', n.day_number,
      'stayDate', n.night, 'hotelId', t.hotel_id, 'roomTypeId', t.id, 'roomTypeName', t.name,
      'roomCategory', t.room_category, 'roomCount', n.room_count, 'deductInventory', p_offer.from_allotment,
      'settlementPrice', (
        select house.proposed_price(p, p_stay.is_group) from stock.price p
        where p.room_type_id = t.id and p.night = n.night)) order by n.ordinality)
    from unnest(p_stay.needs) with ordinality n
    join stock.room_type t on t.id = p_offer.room_type_ids[array_position(p_offer.categories, n.category)]);
end $$;

-- One night's promises, as house.rates reads them, with those of one more item.
create or replace function house.with_promise(p_promised jsonb, p_item jsonb) returns jsonb
language plpgsql immutable as $$
declare
  v_at_hotel constant jsonb := coalesce(p_promised -> (p_item ->> 'hotelId'), '{}');
  v_room_type constant text := p_item ->> 'roomTypeId';
begin
  if not (p_item -> 'deductInventory')::boolean then
    return p_promised;
  end if;
  return coalesce(p_promised, '{}') || jsonb_build_object(p_item ->> 'hotelId', v_at_hotel || jsonb_build_object(
    v_room_type, coalesce((v_at_hotel -> v_room_type)::integer, 0) + (p_item -> 'roomCount')::integer));
end $$;

-- The choice and its runners-up. A promise can only move a hotel down its shortlist, so they are among those up to
-- the fourth that has made none.
create or replace function house.best_offers(p_stay house.stay, p_promised jsonb[]) returns house.offer[]
language plpgsql stable as $$
declare
  v_wanted_count constant integer := 4;
  v_last_place constant integer := (
    select place from unnest(p_stay.hotel_ids) with ordinality h (id, place)
    where (h.id::text = any (array(select jsonb_object_keys(unnest(p_promised))))) is not true
    offset v_wanted_count - 1 limit 1);
begin
  if p_stay.hotel_ids = '{}' then
    return '{}';
  end if;
  return (house.offers_at(p_stay, p_stay.hotel_ids[:coalesce(v_last_place, cardinality(p_stay.hotel_ids))],
    p_promised))[:v_wanted_count];
end $$;

create or replace function house.stay_json(p_stay house.stay, p_offers house.offer[], p_language text) returns jsonb
language plpgsql stable as $$
declare
  v_choice constant house.offer := p_offers[1];
  v_offers constant jsonb[] := array(
    select jsonb_build_object('hotelId', h.id, 'hotelName', h.name, 'city', h.city, 'grade', h.grade,
      'onRequest', not o.from_allotment, 'cost', o.cost, 'items', house.offer_items(p_stay, p_offers[place]),
      'reason', house.offer_reason(p_stay, h, p_offers[place], p_offers[case place when 1 then 2 else 1 end],
        place = 1, p_language))
    from unnest(p_offers) with ordinality o join stock.hotel h on h.id = o.hotel_id,
      lateral (select o.ordinality::integer) ranked (place)
    order by place);
begin
  return jsonb_build_object('city', p_stay.city, 'firstNight', p_stay.first_night,
    'nightCount', p_stay.last_night - p_stay.first_night + 1, 'split', p_stay.is_split,
    'doubtful', p_stay.is_split or p_stay.is_nearby or v_choice.cost is null or not v_choice.from_allotment
      or v_choice.is_above_grade,
    'choice', v_offers[1], 'runnersUp', v_offers[2:],
    'reason', coalesce(v_offers[1] ->> 'reason', house.obstacle_reason(p_stay, p_language)));
end $$;

-- Every step reaches its rows by key, so it is planned once however many stays there are.
create or replace function house.proposed_stays(p_requirement_ids bigint[], p_together boolean, p_language text)
returns table (party_no integer, stay jsonb)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
declare
  v_origin constant date := '2000-01-01';
  -- By the night's distance from the origin.
  v_promised jsonb[];
  v_stay house.stay;
  v_night integer;
  v_item jsonb;
begin
  for v_stay in
    select * from house.shortlisted_stays(house.open_stays(p_requirement_ids, p_together)) s
    order by s.choice_count, s.party_no, s.first_night, s.city
  loop
    party_no := v_stay.party_no;
    stay := house.stay_json(v_stay, house.best_offers(v_stay, array(
      select v_promised[n] from generate_series(v_stay.first_night - v_origin, v_stay.last_night - v_origin) n)),
      p_language);
    return next;
    for v_item in select jsonb_array_elements(stay #> '{choice,items}') loop
      v_night := (v_item ->> 'stayDate')::date - v_origin;
      v_promised[v_night] := house.with_promise(v_promised[v_night], v_item);
    end loop;
  end loop;
end $$;
