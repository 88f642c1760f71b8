-- Per night, the city's room types: those with enough rooms first, then the cheapest.
create or replace function house.list_candidates(
  p_actor_id bigint, p_requirement_id bigint, p_day_number integer = null
) returns jsonb
language plpgsql stable as $$
declare
  v_requirement house.requirement;
begin
  perform core.authorize(p_actor_id, 'house.list_candidates');
  v_requirement := house.existing_requirement(p_requirement_id);
  if p_day_number is not null then
    perform house.check_day(v_requirement, p_day_number);
  end if;
  return (
    with night as (
      select day_number, v_requirement.start_date + day_number - 1 as stay_date, city, room_count,
        core.city_key(city) as city_key
      from house.night
      where requirement_id = p_requirement_id and day_number = coalesce(p_day_number, day_number)
    ), hotel as materialized (
      select h.id, h.name, core.city_key(h.city) as city_key, h.settle_type,
        (select max(stay_date) from house.assignment a
          where hotel_id = h.id and house.has_firm_rooms(a) and deleted_at is null
            and stay_date <= (select core.today())
        ) as last_used_on,
        (select max(last_refused_at) from house.inquiry where hotel_id = h.id) as last_refused_at
      from stock.hotel h where core.city_key(h.city) = any (array(select city_key from night))
    )
    select jsonb_agg(jsonb_build_object(
      'dayNumber', n.day_number, 'stayDate', n.stay_date, 'city', n.city, 'roomCount', n.room_count,
      'candidates', array(
        select jsonb_build_object('hotelId', h.id, 'hotelName', h.name, 'settleType', h.settle_type,
          'roomTypeId', t.id, 'roomTypeName', t.name, 'roomCategory', t.room_category, 'protoPrice', p.proto_price,
          'settlementPrice', price, 'bookable', bookable,
          'hasAllotment', coalesce(c.total, 0) > 0, 'stopSell', coalesce(c.stop_sell, false),
          'releaseDate', c.night - nullif(c.release_days, 0), 'lastUsedOn', h.last_used_on,
          'lastRefusedAt', h.last_refused_at)
        from hotel h
        join stock.room_type t on t.hotel_id = h.id
        left join stock.calendar c on c.room_type_id = t.id and c.night = n.stay_date
        left join stock.price p on p.room_type_id = t.id and p.night = n.stay_date
        cross join lateral (
          select coalesce(p.settlement_price, p.proto_price), coalesce(stock.bookable(c), 0)) terms (price, bookable)
        where h.city_key = n.city_key
        order by bookable < n.room_count, price, t.id)) order by n.day_number)
    from night n
  );
end $$;
call core.expose('house.list_candidates', '{HOUSE_COORDINATOR,HOUSE_LEAD}',
  'List, per night, the city''s hotels with their prices, rooms left, last use and last refusal.');
