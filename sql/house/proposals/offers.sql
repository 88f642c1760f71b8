-- Which hotels are out for a stay, and in what order the rest come.

create or replace function house.hotels_in(p_city_keys text[]) returns bigint[]
language plpgsql stable as $$
begin
  return array(select id from stock.hotel where core.city_key(city) = any (p_city_keys) and active);
end $$;

-- The nights for which a hotel has lately answered that it is full, to any order.
create or replace function house.refused_nights(p_hotel_id bigint) returns table (night date)
language sql stable as $$
  select unnest(refused_nights) from house.inquiry
  where hotel_id = p_hotel_id and last_refused_at > (select core.now() - interval '3 days')
$$;

create or replace function house.proposed_price(p_price stock.price, p_is_group boolean) returns numeric
language sql immutable as $$
  select coalesce(case when p_is_group then p_price.group_price end, p_price.settlement_price, p_price.proto_price)
$$;

-- `p_promised` has an entry for each night from the first: {hotel: {room type: rooms that others were promised}}.
create or replace function house.rates(
  p_hotel_ids bigint[], p_first_night date, p_last_night date, p_is_group boolean, p_promised jsonb[] = null
) returns house.rate[]
language plpgsql stable set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  v_today constant date := core.today();
begin
  return array(
    with hotel as materialized (
      select id, array(select night from house.refused_nights(h.id)) as refused_nights from unnest(p_hotel_ids) h (id)
    ), room_type as materialized (
      select t.id, t.hotel_id, t.room_category, h.refused_nights
      from hotel h join stock.room_type t on t.hotel_id = h.id where t.active
    ), category as materialized (
      select room_category, core.name_key(room_category) as key from room_type group by room_category
    )
    select (t.hotel_id, t.id, k.key, p_first_night + n, house.proposed_price(p, p_is_group),
      coalesce(stock.bookable_on(c, v_today), 0)
        - coalesce((p_promised[n + 1] -> t.hotel_id::text ->> t.id::text)::integer, 0),
      coalesce(c.stop_sell, false), p_first_night + n = any (t.refused_nights))::house.rate
    from room_type t join category k using (room_category)
    cross join generate_series(0, p_last_night - p_first_night) n
    left join stock.calendar c on c.room_type_id = t.id and c.night = p_first_night + n
    left join stock.price p on p.room_type_id = t.id and p.night = p_first_night + n);
end $$;

-- One for each hotel that has any of the categories, the best first. `p_needs` are summed.
create or replace function house.offers(p_needs house.need[], p_rates house.rate[]) returns house.offer[]
language plpgsql stable as $$
declare
  v_grade integer;
  v_category_count integer;
begin
  select max(grade), count(distinct category) into v_grade, v_category_count from unnest(p_needs);
  return array(
    with room_type as (
      -- The least of these pairs is the cheapest room type, and one with an unknown price comes last.
      select r.hotel_id, n.category,
        array[case when count(r.price) = count(*) then sum(r.price * n.room_count) end, r.room_type_id] as cost_and_id,
        bool_and(r.rooms_left >= n.room_count) as from_allotment,
        case when bool_or(r.is_refused) then 'FULL' when bool_or(r.price > n.budget) then 'BUDGET'
          when bool_or(r.is_stopped) then 'STOP_SELL' end as obstacle
      from unnest(p_rates) r
      -- Two guests may share the room, so a single is never taken for granted.
      join unnest(p_needs) n on n.night = r.night
        and (n.category = r.category or n.category = '' and r.category <> '单人间')
      group by r.hotel_id, n.category, r.room_type_id
    ), category as (
      select hotel_id, category, min(cost_and_id) filter (where obstacle is null) as asked,
        min(cost_and_id) filter (where obstacle is null and from_allotment) as held, max(obstacle) as obstacle
      from room_type group by hotel_id, category
    ), hotel as (
      select hotel_id, count(*) as category_count, min(obstacle) filter (where asked is null) as obstacle,
        count(held) = count(*) as from_allotment, array_agg(category) as categories,
        case count(*) when count(held) then array_agg(held[2]) else array_agg(asked[2]) end as room_type_ids,
        case when count(held[1]) = count(*) then sum(held[1])
          when count(held) < count(*) and count(asked[1]) = count(*) then sum(asked[1]) end as cost
      from category group by hotel_id
    )
    select (h.id,
      case when h.preference = 'AVOID' then 'AVOID' when coalesce(h.grade, 0) < v_grade then 'GRADE'
        when o.category_count < v_category_count then 'CATEGORY' else o.obstacle end,
      o.from_allotment, is_above_grade, is_preferred, o.cost, o.categories, o.room_type_ids)::house.offer
    from hotel o
    cross join lateral (
      select id, grade, preference, coalesce(grade > v_grade, false) as is_above_grade,
        preference = 'PREFERRED' as is_preferred
      from stock.hotel where id = o.hotel_id offset 0
    ) h
    order by o.from_allotment desc, is_above_grade, is_preferred desc, o.cost nulls last, h.id);
end $$;

create or replace function house.offers_at(p_stay house.stay, p_hotel_ids bigint[], p_promised jsonb[] = null)
returns house.offer[]
language sql stable as $$
  select house.offers(house.summed_needs(p_stay.needs),
    house.rates(p_hotel_ids, p_stay.first_night, p_stay.last_night, p_stay.is_group, p_promised))
$$;
