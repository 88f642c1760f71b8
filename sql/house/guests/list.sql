-- An order's guests, and which of them share a room. The list is always written whole.

-- Those who enter the numbers, and those who give them to the hotel.
create or replace function house.sees_personal_numbers(p_role text) returns boolean
language sql immutable as $$
  select p_role in ('SUPER_ADMIN', 'HOUSE_COORDINATOR', 'ORDER_ENTRY')
$$;

-- An ID or phone number as a role may see it: masked, it shows its last four characters, and never over a third.
create or replace function house.masked(p_number text, p_role text) returns text
language sql immutable as $$
  select case when house.sees_personal_numbers(p_role) then p_number
    else lpad(right(p_number, least(4, (char_length(p_number) + 1) / 3)), char_length(p_number), '*') end
$$;

create or replace function house.guest_json(p_guest house.guest, p_role text) returns jsonb
language sql stable as $$
  select jsonb_build_object('name', p_guest.name, 'kind', p_guest.kind, 'needsBed', p_guest.needs_bed,
    'gender', p_guest.gender, 'phone', house.masked(p_guest.phone, p_role),
    'idNumber', house.masked(p_guest.id_number, p_role), 'family', p_guest.family, 'room', p_guest.room,
    'roomCategory', p_guest.room_category, 'remark', p_guest.remark)
$$;

create or replace function house.guests_json(p_order_id bigint, p_role text) returns jsonb
language sql stable as $$
  select coalesce(jsonb_agg(house.guest_json(g, p_role) || jsonb_build_object('nights', array(
    select jsonb_build_object('dayNumber', n.day_number, 'room', n.room, 'roomTypeId', n.room_type_id)
    from house.guest_night n where n.guest_id = g.id order by n.day_number)) order by g.id), '[]')
  from house.guest g where g.order_id = p_order_id
$$;

create or replace function house.optional_text(p_json jsonb, p_at text, p_field text, p_most_characters integer)
returns text
language sql volatile as $$
  select core.trimmed(core.text_up_to(p_json ->> p_field, p_at || p_field, p_most_characters))
$$;

create or replace function house.parse_guest_nights(p_nights jsonb, p_field text, p_night_count integer) returns jsonb
language plpgsql volatile as $$
begin
  perform core.list_length(p_nights, p_field, p_night_count);
  perform core.fail('FIELD_REPEATED', p_field || '.dayNumber') from jsonb_array_elements(p_nights) night
  group by night ->> 'dayNumber' having count(*) > 1;
  perform stock.hotel_of((night ->> 'roomTypeId')::bigint) from jsonb_array_elements(p_nights) night
  where night ->> 'roomTypeId' is not null;
  return to_jsonb(array(
    select jsonb_build_object(
      'dayNumber', core.in_range(core.required(day_number, at || 'dayNumber'), at || 'dayNumber', 1, p_night_count),
      'room', house.optional_text(night, at, 'room', 32), 'roomTypeId', (night ->> 'roomTypeId')::bigint)
    from jsonb_array_elements(p_nights) with ordinality as given (night, n),
      lateral (select p_field || '[' || n - 1 || '].', (night ->> 'dayNumber')::integer) named (at, day_number)
    order by day_number));
end $$;

-- A name or an object, checked and put in the form of house.guests_json.
create or replace function house.parse_guest(p_given jsonb, p_at text, p_night_count integer) returns jsonb
language plpgsql volatile as $$
declare
  v_json constant jsonb := case jsonb_typeof(p_given) when 'object' then jsonb_strip_nulls(p_given)
    when 'string' then jsonb_build_object('name', p_given) end;
  v house.guest;
begin
  v.name := core.required_text(v_json ->> 'name', p_at || 'name', 100);
  v.kind := core.one_of(coalesce(v_json ->> 'kind', 'ADULT'), p_at || 'kind', '{ADULT,CHILD,GUIDE,DRIVER}');
  v.needs_bed := coalesce((v_json ->> 'needsBed')::boolean, true);
  v.gender := core.one_of(v_json ->> 'gender', p_at || 'gender', '{MALE,FEMALE}');
  v.phone := house.optional_text(v_json, p_at, 'phone', 32);
  v.id_number := house.optional_text(v_json, p_at, 'idNumber', 32);
  v.family := house.optional_text(v_json, p_at, 'family', 64);
  v.room := house.optional_text(v_json, p_at, 'room', 32);
  v.room_category := house.optional_text(v_json, p_at, 'roomCategory', 64);
  v.remark := house.optional_text(v_json, p_at, 'remark', 200);
  if not v.needs_bed and v.kind <> 'CHILD' then
    perform core.fail('GUEST_NEEDS_BED', p_at || 'needsBed');
  elsif v.phone like '%*%' or v.id_number like '%*%' then
    perform core.fail('FIELD_MASKED', p_at || case when v.phone like '%*%' then 'phone' else 'idNumber' end);
  end if;
  return house.guest_json(v, 'SUPER_ADMIN') || jsonb_build_object('nights',
    case when v_json ? 'nights' then house.parse_guest_nights(v_json -> 'nights', p_at || 'nights', p_night_count)
      else '[]' end);
end $$;

-- Says whether the list differs from the one that the order had.
create or replace function house.replace_guests(p_order_id bigint, p_night_count integer, p_guests jsonb)
returns boolean
language plpgsql volatile as $$
declare
  v_guests jsonb;
  v_guest jsonb;
begin
  perform core.list_length(p_guests, 'guests', 1000);
  select coalesce(jsonb_agg(house.parse_guest(guest, 'guests[' || n - 1 || '].', p_night_count) order by n), '[]')
  into v_guests from jsonb_array_elements(p_guests) with ordinality as given (guest, n);
  if v_guests = house.guests_json(p_order_id, 'SUPER_ADMIN') then
    return false;
  end if;

  delete from house.guest where order_id = p_order_id;
  for v_guest in select jsonb_array_elements(v_guests) loop
    with guest as (
      insert into house.guest
        (order_id, name, kind, needs_bed, gender, phone, id_number, family, room, room_category, remark)
      values (p_order_id, v_guest ->> 'name', v_guest ->> 'kind', (v_guest ->> 'needsBed')::boolean,
        v_guest ->> 'gender', v_guest ->> 'phone', v_guest ->> 'idNumber', v_guest ->> 'family', v_guest ->> 'room',
        v_guest ->> 'roomCategory', v_guest ->> 'remark')
      returning id
    )
    insert into house.guest_night (guest_id, day_number, room, room_type_id)
    select guest.id, (night ->> 'dayNumber')::integer, night ->> 'room', (night ->> 'roomTypeId')::bigint
    from guest, jsonb_array_elements(v_guest -> 'nights') night;
  end loop;
  update house.tour_order
  set guest_count = (select count(*) from house.guest where order_id = p_order_id and kind in ('ADULT', 'CHILD'))
  where id = p_order_id;
  return true;
end $$;

-- `p_guests` is a head count, or a list as house.save_rooming takes it, where a guest may also be just a name.
create or replace function house.insert_guests(p_order_id bigint, p_guests jsonb) returns void
language plpgsql volatile as $$
begin
  if jsonb_typeof(p_guests) = 'number' then
    update house.tour_order set guest_count = core.in_range(p_guests::text::integer, 'guests', 0, 1000)
    where id = p_order_id;
  else
    perform house.replace_guests(p_order_id, night_count, p_guests) from house.requirement
    where order_id = p_order_id and status <> 'VOIDED';
  end if;
end $$;

-- Names change up to the last day, so a finalized requirement takes them too.
create or replace function house.save_rooming(p_actor_id bigint, p_requirement_id bigint, p_guests jsonb) returns jsonb
language plpgsql volatile as $$
declare
  v_role constant text := core.begin_command(p_actor_id, 'house.save_rooming');
  v_count constant integer := core.list_length(p_guests, 'guests', 1000);
  v_requirement constant house.requirement := house.locked_requirement(p_requirement_id);
  v_changed boolean;
begin
  if v_role = 'HOUSE_COORDINATOR' or v_requirement.id is null or v_requirement.status = 'VOIDED' then
    perform house.check_workable(p_actor_id, v_requirement, p_books => false, p_even_finalized => true);
  end if;
  if v_requirement.status = 'CANCELLED' then
    perform core.fail('ORDER_CANCELLED');
  end if;

  v_changed := house.replace_guests(v_requirement.order_id, v_requirement.night_count, p_guests);
  if v_changed then
    perform core.record(p_actor_id, 'SAVE_ROOMING', 'requirement', p_requirement_id,
      jsonb_build_object('guestCount', v_count));
  end if;
  return jsonb_build_object('changed', v_changed);
end $$;
call core.expose('house.save_rooming', '{HOUSE_COORDINATOR,ORDER_ENTRY}', 'Replace an order''s guests and their rooms.',
  '{"HOUSE_LEAD": "LEAD_IS_READ_ONLY"}');
