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

-- Guides and drivers are not counted among a party.
create or replace function house.named_count(p_order_id bigint) returns integer
language sql stable as $$
  select count(*)::integer from house.guest where order_id = p_order_id and kind in ('ADULT', 'CHILD')
$$;

-- Those of the head count who are not on the list yet.
create or replace function house.unnamed_count(p_order_id bigint) returns integer
language sql stable as $$
  select greatest(guest_count - house.named_count(id), 0) from house.tour_order where id = p_order_id
$$;

create or replace function house.parse_guests(p_guests jsonb, p_night_count integer) returns jsonb
language plpgsql volatile as $$
begin
  perform core.list_length(p_guests, 'guests', 1000);
  return (
    select coalesce(jsonb_agg(house.parse_guest(guest, 'guests[' || n - 1 || '].', p_night_count) order by n), '[]')
    from jsonb_array_elements(p_guests) with ordinality as given (guest, n));
end $$;

create or replace function house.write_guests(p_order_id bigint, p_parsed jsonb) returns void
language plpgsql volatile as $$
declare
  v_guest jsonb;
begin
  delete from house.guest where order_id = p_order_id;
  for v_guest in select jsonb_array_elements(p_parsed) loop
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
end $$;

-- A party is never smaller than its list.
create or replace function house.set_guest_count(p_order_id bigint, p_count integer) returns void
language sql volatile as $$
  update house.tour_order set guest_count = greatest(p_count, house.named_count(id)) where id = p_order_id
$$;

-- `p_guests` is a head count, a pasted text, or a list as house.save_rooming takes it.
create or replace function house.insert_guests(p_order_id bigint, p_guests jsonb) returns void
language plpgsql volatile as $$
declare
  v_party constant jsonb := case jsonb_typeof(p_guests)
    when 'number' then jsonb_build_object('guestCount', p_guests)
    when 'string' then house.pasted_party(p_guests #>> '{}')
    else jsonb_build_object('guests', p_guests) end;
begin
  if v_party -> 'doubts' <> '[]' then
    perform core.fail(v_party #>> '{doubts,0,error}', v_party #>> '{doubts,0,line}');
  elsif v_party ? 'guests' then
    perform house.write_guests(p_order_id, house.parse_guests(v_party -> 'guests', night_count)) from house.requirement
    where order_id = p_order_id and status <> 'VOIDED';
  end if;
  perform house.set_guest_count(p_order_id, core.in_range((v_party ->> 'guestCount')::integer, 'guests', 0, 1000));
end $$;

-- Says whether anything differs from what the order had. With no `p_guest_count`, a party whose names were all known
-- follows its list, and one that still lacked some keeps its size.
create or replace function house.replace_guests(
  p_actor_id bigint, p_requirement house.requirement, p_guests jsonb, p_guest_count integer
) returns boolean
language plpgsql volatile as $$
declare
  v_order_id constant bigint := p_requirement.order_id;
  v_guests constant jsonb := house.parse_guests(p_guests, p_requirement.night_count);
  v_named_count constant integer :=
    jsonb_array_length(jsonb_path_query_array(v_guests, '$[*] ? (@.kind == "ADULT" || @.kind == "CHILD")'));
  v_old_guests constant jsonb := house.guests_json(v_order_id, 'SUPER_ADMIN');
  v_old_count constant integer := (select guest_count from house.tour_order where id = v_order_id);
  v_count constant integer := greatest(v_named_count,
    coalesce(p_guest_count, case when house.unnamed_count(v_order_id) > 0 then v_old_count end));
begin
  -- The count that was read, sent back with more names, is no contradiction.
  if p_guest_count < v_named_count and p_guest_count is distinct from v_old_count then
    perform core.fail('GUEST_COUNT_TOO_LOW', v_named_count::text);
  elsif v_guests = v_old_guests and v_count = coalesce(v_old_count, 0) then
    return false;
  end if;

  insert into house.replaced_list (order_id, replaced_at, replaced_by, start_date, guest_count, guests)
  select v_order_id, core.now(), p_actor_id, p_requirement.start_date, v_old_count, v_old_guests
  where v_old_guests <> '[]' or v_count < v_old_count;
  perform house.write_guests(v_order_id, v_guests);
  perform house.set_guest_count(v_order_id, v_count);
  return true;
end $$;

-- Names change up to the last day, so a finalized requirement takes them too.
create or replace function house.save_rooming(
  p_actor_id bigint, p_requirement_id bigint, p_guests jsonb, p_guest_count integer = null, p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_role constant text := core.begin_command(p_actor_id, 'house.save_rooming');
  v_count constant integer := core.list_length(p_guests, 'guests', 1000);
  v_guest_count constant integer := core.in_range(p_guest_count, 'guestCount', 0, 1000);
  v_requirement constant house.requirement := house.locked_requirement(p_requirement_id);
  v_changed boolean;
begin
  if v_role = 'HOUSE_COORDINATOR' or v_requirement.id is null or v_requirement.status = 'VOIDED' then
    perform house.check_workable(p_actor_id, v_requirement, p_books => false, p_even_finalized => true);
  end if;
  if v_requirement.status = 'CANCELLED' then
    perform core.fail('ORDER_CANCELLED');
  end if;
  perform house.check_not_since(array[v_requirement.order_id], p_version, '{SAVE_ROOMING,ERASE_NUMBERS}', 'guests');

  v_changed := house.replace_guests(p_actor_id, v_requirement, p_guests, v_guest_count);
  if v_changed then
    perform core.record(p_actor_id, 'SAVE_ROOMING', 'requirement', p_requirement_id,
      jsonb_build_object('guestCount', v_count, 'changed', array['guests']));
  end if;
  return jsonb_build_object('changed', v_changed);
end $$;
call core.expose('house.save_rooming', '{HOUSE_COORDINATOR,ORDER_ENTRY}', 'Replace an order''s guests and their rooms.',
  '{"HOUSE_LEAD": "LEAD_IS_READ_ONLY"}');
