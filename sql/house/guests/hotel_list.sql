-- A hotel's list: everyone who will sleep there, whether or not they have a room, or a name, yet.

-- Who may sleep where on a night with confirmed rooms: a place per room of the party, and one with no `room` for
-- those who have none, with a booking's rooms that are still free.
-- Those whom no confirmed room takes go with each hotel that they may end up in: `undecided`, if that is several.
create or replace function house.places(p_requirement house.requirement, p_day_number integer)
returns table (
  assignment_id bigint, room_number integer, room text, room_count integer, guests house.guest[],
  unnamed_count integer, undecided boolean
)
language sql stable as $$
  with bed as materialized (
    select * from house.beds(p_requirement.order_id, p_day_number)
  ), party_room as materialized (
    select r.*, array_agg(b.guest order by (b.guest).id) as guests, min(t.hotel_id) as pinned_hotel_id
    from house.allot_rooms(p_requirement, p_day_number) r join bed b using (room)
    left join stock.room_type t on t.id = b.room_type_id
    group by r.room_number, r.room, r.assignment_id
  ), booking as materialized (
    select a.id, a.hotel_id,
      house.confirmed_count(a) - (select count(*)::integer from party_room where assignment_id = a.id) as free_count
    from house.assignment a
    where a.requirement_id = p_requirement.id and a.day_number = p_day_number and a.deleted_at is null
      and house.confirmed_count(a) > 0
  ), host as materialized (
    -- One booking of each hotel that has a room left; of all, if none has or if a child is yet to share a bed.
    select distinct on (hotel_id) id, hotel_id from booking
    where free_count > 0 or not exists (select from booking where free_count > 0)
      or exists (select from bed where room is null and not (guest).needs_bed)
    order by hotel_id, free_count = 0, id
  ), unroomed as (
    select array(select guest from bed where room is null order by (guest).id) as guests,
      house.unnamed_count(p_requirement.order_id) as unnamed_count
  )
  select assignment_id, room_number, room, 1, guests, 0, false from party_room where assignment_id is not null
  union all
  select h.id, r.room_number, r.room, 0, r.guests, 0, count(*) over (partition by r.room) > 1
  from party_room r join host h
    on h.hotel_id = r.pinned_hotel_id or not exists (select from host where hotel_id = r.pinned_hotel_id)
  where r.assignment_id is null
  union all
  select b.id, null, null, b.free_count, coalesce(u.guests, '{}'), coalesce(u.unnamed_count, 0),
    u.guests is not null and (select count(*) from host) > 1
  from booking b
  left join unroomed u on b.id in (select id from host) and cardinality(u.guests) + u.unnamed_count > 0
  where b.free_count > 0 or u.guests is not null
$$;

-- For one hotel's booking form. Until a night is confirmed there, anyone who stays that night may come.
create or replace function house.guests_for(p_rows house.assignment[]) returns setof house.guest
language sql stable as $$
  select * from house.guest where id = any (array(
    select (b.guest).id
    from unnest(p_rows) a join house.requirement r on r.id = a.requirement_id, house.beds(r.order_id, a.day_number) b
    where a.status <> 'CONFIRMED'
    union
    select g.id
    from unnest(p_rows) a join house.requirement r on r.id = a.requirement_id, house.places(r, a.day_number) p,
      unnest(p.guests) g
    where p.assignment_id = a.id))
$$;

create or replace function house.tour_rooms(p_hotel_id bigint, p_from date, p_to date, p_role text) returns jsonb[]
language sql stable as $$
  select array(
    select jsonb_build_object('stayDate', a.stay_date, 'requirementId', r.id, 'orderNo', house.order_no(r.order_id),
      'departureCode', r.departure_code, 'roomTypeName', (select name from stock.room_type where id = a.room_type_id),
      'confirmationNo', a.confirmation_no, 'room', p.room, 'roomCount', p.room_count,
      'guests', array(select house.guest_json(g, p_role) from unnest(p.guests) g order by g.id),
      'unnamedCount', p.unnamed_count, 'hotelUndecided', p.undecided)
    from (
      select * from house.assignment a
      where hotel_id = p_hotel_id and stay_date between p_from and p_to and house.has_firm_rooms(a)
        and deleted_at is null
      union all
      select * from house.rows_asked_again(p_hotel_id, p_from, p_to)
    ) a join house.requirement r on r.id = a.requirement_id, house.places(r, a.day_number) p
    where a.day_number is not null and p.assignment_id = a.id
    order by a.stay_date, r.id, a.id, p.room_number)
$$;

create or replace function house.sold_rooms(p_hotel_id bigint, p_from date, p_to date, p_role text) returns jsonb[]
language sql stable as $$
  select array(
    select jsonb_build_object('stayDate', s.stay_date, 'requirementId', null, 'orderNo', s.order_no,
      'departureCode', null, 'roomTypeName', (select name from stock.room_type where id = s.room_type_id),
      'confirmationNo', s.confirmation_no, 'room', null, 'roomCount', s.room_count,
      'guests', array[house.guest_json(jsonb_populate_record(null::house.guest,
        jsonb_build_object('name', s.guest_name, 'phone', s.guest_phone, 'kind', 'ADULT', 'needs_bed', true)), p_role)],
      'unnamedCount', greatest(s.guest_count - 1, 0), 'hotelUndecided', false)
    from house.sold_night s where s.hotel_id = p_hotel_id and s.stay_date between p_from and p_to
    order by s.stay_date, s.id)
$$;

create or replace function house.hotel_rooming_json(p_hotel_id bigint, p_from date, p_to date, p_role text)
returns jsonb
language plpgsql stable as $$
begin
  perform core.check_date_range(p_from, p_to, 31);
  return jsonb_build_object('hotelId', p_hotel_id, 'hotelName', (stock.existing_hotel(p_hotel_id)).name,
    'from', p_from, 'to', p_to,
    'rooms', array(
      select record
      from unnest(
        house.tour_rooms(p_hotel_id, p_from, p_to, p_role) || house.sold_rooms(p_hotel_id, p_from, p_to, p_role)
      ) with ordinality records (record, n)
      order by record ->> 'stayDate', n));
end $$;

-- Audits a read that gives numbers unmasked. Its subject is not the requirement, whose version a read must not change.
create or replace function house.record_disclosure(
  p_actor_id bigint, p_role text, p_op_type text, p_subject_kind text, p_subject_id bigint, p_read jsonb
) returns jsonb
language plpgsql volatile as $$
begin
  perform core.record(p_actor_id, p_op_type, p_subject_kind, p_subject_id, jsonb_strip_nulls(jsonb_build_object(
    'from', p_read -> 'from', 'to', p_read -> 'to', 'idNumberCount', count(distinct guest ->> 'idNumber'),
    'phoneCount', count(distinct guest ->> 'phone'),
    'orderNos', array(select distinct jsonb_path_query(p_read, 'strict $.**.orderNo', silent => true)))))
  from jsonb_path_query(p_read, 'strict $.** ? (@.idNumber != null || @.phone != null)') guest
  where house.sees_personal_numbers(p_role) having count(*) > 0;
  return p_read;
end $$;

create or replace function house.read_hotel_rooming(p_actor_id bigint, p_hotel_id bigint, p_from date, p_to date)
returns jsonb
language plpgsql volatile as $$
declare
  v_role constant text := core.authorize(p_actor_id, 'house.read_hotel_rooming');
begin
  return house.record_disclosure(p_actor_id, v_role, 'READ_NUMBERS', 'hotel_guests', p_hotel_id,
    house.hotel_rooming_json(p_hotel_id, p_from, p_to, v_role));
end $$;
call core.expose('house.read_hotel_rooming', house.readers() || '{FINANCE}',
  'Read who sleeps in a hotel''s confirmed rooms, over at most 31 nights.');
