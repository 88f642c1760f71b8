-- What finalize asks about before it lets a night pass. Each may be meant, as a guide's room or the next town's hotel.

-- EXCESS: more rooms are confirmed than the night needs. OTHER_CITY: a confirmed hotel is not in the night's city.
create or replace function house.doubts(p_requirement_ids bigint[])
returns table (
  kind text, order_no text, stay_date date, city text, room_count integer, confirmed_count bigint, hotel_name text,
  hotel_city text
)
language sql stable as $$
  with confirmed as (
    select r.order_id, a.stay_date, n.city, n.room_count, house.firm_count(a) as confirmed_count, h.name,
      h.city as hotel_city
    from house.rows_of(p_requirement_ids) a
    join house.night n using (requirement_id, day_number)
    join house.requirement r on r.id = a.requirement_id
    join stock.hotel h on h.id = a.hotel_id
    where house.has_firm_rooms(a)
  )
  select 'EXCESS', house.order_no(order_id), stay_date, city, room_count, sum(confirmed_count), null, null
  from confirmed group by order_id, stay_date, city, room_count having sum(confirmed_count) > room_count
  union all
  select 'OTHER_CITY', house.order_no(order_id), stay_date, city, room_count, sum(confirmed_count), name, hotel_city
  from confirmed where city <> '' and stock.town_key(city) <> stock.town_key(hotel_city)
  group by order_id, stay_date, city, room_count, name, hotel_city
$$;

create or replace function house.doubts_json(p_requirement_ids bigint[]) returns jsonb
language sql stable as $$
  select coalesce(jsonb_agg(jsonb_build_object('kind', kind, 'orderNo', order_no, 'stayDate', stay_date, 'city', city,
    'roomCount', room_count, 'confirmedCount', confirmed_count, 'hotelName', hotel_name, 'hotelCity', hotel_city)
    order by stay_date, order_no, kind, hotel_name), '[]')
  from house.doubts(p_requirement_ids)
$$;

create or replace function house.check_no_doubts(p_requirement_ids bigint[]) returns void
language plpgsql volatile as $$
declare
  v_most_listed constant integer := 20;
begin
  perform core.fail('DOUBTS', min(total)::text,
    coalesce(string_agg(format('%s (%s/%s)', night, confirmed_count, room_count), ', ' order by night)
      filter (where kind = 'EXCESS'), '-'),
    coalesce(string_agg(format('%s %s (%s ≠ %s)', night, hotel_name, hotel_city, city), ', ' order by night)
      filter (where kind = 'OTHER_CITY'), '-'))
  from (
    select *, order_no || to_char(stay_date, ' YYYY-MM-DD') as night, count(*) over () as total
    from house.doubts(p_requirement_ids) order by stay_date, order_no limit v_most_listed
  ) listed
  having count(*) > 0;
end $$;
