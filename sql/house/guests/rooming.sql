-- Rooming lists. The party's rooms are laid over each night's confirmed rows when read, so no change of hotel can
-- leave a list out of date.

-- Where each guest sleeps on a day. `room` is null for one who has no room yet; one who is away is left out.
create or replace function house.beds(p_order_id bigint, p_day_number integer)
returns table (guest house.guest, room text, room_type_id bigint)
language sql stable as $$
  select g, coalesce(n.room, g.room), n.room_type_id
  from house.guest g left join house.guest_night n on n.guest_id = g.id and n.day_number = p_day_number
  where g.order_id = p_order_id and (n.guest_id is null or n.room is not null)
$$;

-- Gives each room of the party a confirmed row, while rows last: first those pinned to a room type, then those
-- that wish for a category, then the rest in the list's order.
create or replace function house.allot_rooms(p_requirement house.requirement, p_day_number integer)
returns table (room_number integer, room text, assignment_id bigint)
language plpgsql stable as $$
declare
  v_rows house.assignment[];
  v_free integer[];
  v_rooms text[];
  v_pins bigint[];
  v_wishes text[];
  v_allotted bigint[];
begin
  select array_agg(a order by a.id), array_agg(house.confirmed_count(a) order by a.id) into v_rows, v_free
  from house.assignment a
  where a.requirement_id = p_requirement.id and a.day_number = p_day_number and a.deleted_at is null
    and house.confirmed_count(a) > 0;
  select array_agg(r.room order by r.first_id), array_agg(r.pin order by r.first_id),
    array_agg(r.wish order by r.first_id)
  into v_rooms, v_pins, v_wishes
  from (
    select b.room, min((b.guest).id) as first_id, min(b.room_type_id) as pin, min((b.guest).room_category) as wish
    from house.beds(p_requirement.order_id, p_day_number) b where b.room is not null group by b.room
  ) r;

  for pass in 1 .. 3 loop
    for i in 1 .. coalesce(cardinality(v_rooms), 0) loop
      for j in 1 .. coalesce(cardinality(v_rows), 0) loop
        exit when v_allotted[i] is not null;
        if v_free[j] > 0 and (pass = 1 and v_rows[j].room_type_id = v_pins[i]
          or pass = 2 and v_rows[j].room_category = v_wishes[i] or pass = 3)
        then
          v_allotted[i] := v_rows[j].id;
          v_free[j] := v_free[j] - 1;
        end if;
      end loop;
    end loop;
  end loop;
  return query select i, v_rooms[i], v_allotted[i] from generate_subscripts(v_rooms, 1) i;
end $$;

create or replace function house.read_rooming(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_role constant text := core.authorize(p_actor_id, 'house.read_rooming');
  v_requirement constant house.requirement := house.existing_requirement(p_requirement_id);
begin
  return jsonb_build_object('orderNo', house.order_no(v_requirement.order_id),
    'version', house.requirement_version(v_requirement),
    'guestCount', (select guest_count from house.tour_order where id = v_requirement.order_id),
    'unnamedCount', house.unnamed_count(v_requirement.order_id),
    'guests', house.guests_json(v_requirement.order_id, v_role),
    'nights', array(
      select jsonb_build_object('dayNumber', n.day_number, 'stayDate', n.stay_date, 'city', n.city,
        'roomCount', n.room_count, 'confirmedCount', n.confirmed_count,
        'unroomed', array(
          select (guest).name from house.beds(v_requirement.order_id, n.day_number)
          where room is null and n.room_count > 0 order by (guest).id),
        'rooms', array(
          select jsonb_build_object('room', r.room, 'hotelId', h.id, 'hotelName', h.name, 'roomTypeId', t.id,
            'roomTypeName', t.name, 'guests', sharing.names)
          from house.allot_rooms(v_requirement, n.day_number) r
          join (
            select room, array_agg((guest).name order by (guest).id) as names
            from house.beds(v_requirement.order_id, n.day_number) group by room
          ) sharing using (room)
          left join house.assignment a on a.id = r.assignment_id
          left join stock.room_type t on t.id = a.room_type_id
          left join stock.hotel h on h.id = t.hotel_id
          where n.room_count + n.confirmed_count > 0 order by r.room_number))
      from house.progress(p_requirement_id, v_requirement.start_date) n order by n.day_number));
end $$;
call core.expose('house.read_rooming', house.readers() || '{FINANCE}',
  'Read an order''s guests, and who sleeps where each night.');
