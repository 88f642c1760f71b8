-- Per night, the room types in use that serve its town. The wanted grade comes first and then higher ones; within a
-- grade, hotels to avoid come last, and of the rest those with enough rooms, the preferred and the cheapest first.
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
    with night as materialized (
      select day_number, v_requirement.start_date + day_number - 1 as stay_date, city, room_count, grade,
        stock.serving_keys(city) as city_keys
      from house.wanted_night
      where requirement_id = p_requirement_id and day_number = coalesce(p_day_number, day_number)
    ), hotel as materialized (
      select h.id, h.name, h.city, core.city_key(h.city) as city_key, h.settle_type, h.grade, h.preference,
        h.free_sale,
        (select max(stay_date) from house.assignment a
          where hotel_id = h.id and house.has_firm_rooms(a) and deleted_at is null
            and stay_date <= (select core.today())
        ) as last_used_on,
        (select max(last_refused_at) from house.inquiry where hotel_id = h.id) as last_refused_at
      from stock.hotel h where h.active and core.city_key(h.city) = any (array(select unnest(city_keys) from night))
    )
    select jsonb_agg(jsonb_build_object(
      'dayNumber', n.day_number, 'stayDate', n.stay_date, 'city', n.city, 'roomCount', n.room_count,
      'grade', n.grade,
      'candidates', array(
        select jsonb_build_object('hotelId', h.id, 'hotelName', h.name, 'settleType', h.settle_type,
          'city', h.city, 'grade', h.grade, 'preference', h.preference, 'freeSale', h.free_sale,
          'roomTypeId', t.id, 'roomTypeName', t.name, 'roomCategory', t.room_category, 'protoPrice', p.proto_price,
          'settlementPrice', price, 'bookable', bookable,
          'hasAllotment', coalesce(c.total, 0) > 0, 'stopSell', coalesce(c.stop_sell, false),
          'releaseDate', c.night - nullif(c.release_days, 0), 'lastUsedOn', h.last_used_on,
          'lastRefusedAt', h.last_refused_at)
        from hotel h
        join stock.room_type t on t.hotel_id = h.id and t.active
        left join stock.calendar c on c.room_type_id = t.id and c.night = n.stay_date
        left join stock.price p on p.room_type_id = t.id and p.night = n.stay_date
        cross join lateral (
          select coalesce(case when v_requirement.departure_code is not null then p.group_price end,
            p.settlement_price, p.proto_price), coalesce(stock.bookable(c), 0)
        ) terms (price, bookable)
        where h.city_key = any (n.city_keys)
        order by h.grade = n.grade is not true, h.grade > n.grade is not true, h.preference = 'AVOID',
          bookable < n.room_count, h.preference <> 'PREFERRED', price, t.id)) order by n.day_number)
    from night n
  );
end $$;
call core.expose('house.list_candidates', '{HOUSE_COORDINATOR,HOUSE_LEAD}',
  'List, per night, the town''s hotels with their grades, prices, rooms left, last use and last refusal.');
