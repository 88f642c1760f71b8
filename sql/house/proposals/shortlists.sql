-- For each stay, the hotels that could take it if no other stay wanted rooms.

create or replace function house.shortlist(p_offers house.offer[], out o_hotel_ids bigint[], out o_choice_count integer)
language plpgsql immutable as $$
begin
  select coalesce(array_agg(hotel_id order by ordinality), '{}'), count(*) filter (where from_allotment)
  into o_hotel_ids, o_choice_count from unnest(p_offers) with ordinality where obstacle is null;
end $$;

-- From the hotels of its own town, or from those of the town's neighbours.
create or replace function house.shortlisted(p_stay house.stay, p_is_nearby boolean) returns house.stay
language plpgsql stable as $$
declare
  v_shortlist record;
begin
  v_shortlist := house.shortlist(house.offers_at(p_stay, house.hotels_in(
    case when p_is_nearby then stock.neighbour_keys(p_stay.city) else stock.town_keys(p_stay.city) end)));
  p_stay.hotel_ids := v_shortlist.o_hotel_ids;
  p_stay.choice_count := v_shortlist.o_choice_count;
  p_stay.is_nearby := p_is_nearby and p_stay.hotel_ids <> '{}';
  return p_stay;
end $$;

create or replace function house.shortlisted_night(p_stay house.stay, p_night date) returns house.stay
language plpgsql stable as $$
declare
  v_night constant house.stay := house.shortlisted(house.part_of_stay(p_stay, p_night, p_night), false);
begin
  return case when v_night.hotel_ids <> '{}' then v_night else house.shortlisted(v_night, true) end;
end $$;

-- Each part is as long as any one hotel can make it. A hotel that can take some nights can take fewer, so no other
-- way has fewer moves. Nights that nobody can take make a part with no hotels.
create or replace function house.split_stay(p_stay house.stay) returns house.stay[]
language plpgsql stable as $$
declare
  v_parts house.stay[];
  v_part house.stay := house.shortlisted_night(p_stay, p_stay.first_night);
  v_longer house.stay;
  v_next house.stay;
begin
  while v_part.last_night < p_stay.last_night loop
    v_longer := house.part_of_stay(p_stay, v_part.first_night, v_part.last_night + 1);
    if v_part.hotel_ids <> '{}' then
      v_longer := house.shortlisted(v_longer, v_part.is_nearby);
    end if;
    if v_longer.hotel_ids = '{}' then
      v_next := house.shortlisted_night(p_stay, v_longer.last_night);
      if v_part.hotel_ids <> '{}' or v_next.hotel_ids <> '{}' then
        v_parts := array_append(v_parts, v_part);
        v_longer := v_next;
      end if;
    end if;
    v_part := v_longer;
  end loop;
  return array_append(v_parts, v_part);
end $$;

-- Stays on the same nights in one town share the reading of its calendars, and those that are alike the ranking too.
create or replace function house.shortlisted_stays(p_stays house.stay[]) returns setof house.stay
language plpgsql stable as $$
declare
  v_same_nights record;
  v_rates house.rate[];
  v_alike record;
  v_shortlist record;
  v_stay house.stay;
begin
  return query select * from unnest(p_stays) where is_partly_booked;
  for v_same_nights in
    select city, first_night, last_night, is_group, array_agg(s) as stays from unnest(p_stays) s
    where not is_partly_booked group by city, first_night, last_night, is_group
  loop
    v_rates := house.rates(house.hotels_in(stock.town_keys(v_same_nights.city)), v_same_nights.first_night,
      v_same_nights.last_night, v_same_nights.is_group);
    for v_alike in
      select house.summed_needs(s.needs) as needs, array_agg(s) as stays from unnest(v_same_nights.stays) s group by 1
    loop
      v_shortlist := house.shortlist(house.offers(v_alike.needs, v_rates));
      foreach v_stay in array v_alike.stays loop
        v_stay.hotel_ids := v_shortlist.o_hotel_ids;
        v_stay.choice_count := v_shortlist.o_choice_count;
        if v_stay.hotel_ids = '{}' then
          v_stay := house.shortlisted(v_stay, p_is_nearby => true);
        end if;
        if v_stay.hotel_ids = '{}' then
          return query select * from unnest(house.split_stay(v_stay));
        else
          return next v_stay;
        end if;
      end loop;
    end loop;
  end loop;
end $$;
