-- Hotels and their room types.

call core.guard('stock.hotel', 'Call stock.create_hotel or stock.update_hotel.');
call core.guard('stock.room_type', 'Call stock.create_room_type or stock.update_room_type.');
call core.define_key_index('one_hotel_per_name', 'stock.hotel', 'core.city_key(city), core.name_key(name)',
  p_unique => true);

create or replace function stock.keepers() returns text[]
language sql immutable as $$
  select array['HOUSE_COORDINATOR', 'REVENUE_MANAGER']
$$;

create or replace function stock.readers() returns text[]
language sql immutable as $$
  select stock.keepers() || array['HOUSE_LEAD', 'FINANCE']
$$;

create or replace function stock.settle_type(p_value text, p_field text) returns text
language sql volatile as $$
  select core.one_of(p_value, p_field, '{cash,sign,company}')
$$;

create or replace function stock.pms_name(p_value text) returns text
language sql volatile as $$
  select outbox.pms_name(core.trimmed(core.text_up_to(p_value, 'pms', 64)), 'pms')
$$;

create or replace function stock.hotel_of(p_room_type_id bigint) returns bigint
language sql volatile as $$
  select coalesce((select hotel_id from stock.room_type where id = p_room_type_id),
    core.fail('NOT_FOUND', 'roomTypeId', p_room_type_id::text)::bigint)
$$;

create or replace function stock.existing_hotel(p_hotel_id bigint) returns stock.hotel
language plpgsql stable as $$
declare
  v_hotel stock.hotel;
begin
  select * into v_hotel from stock.hotel where id = p_hotel_id;
  if not found then
    perform core.fail('NOT_FOUND', 'hotelId', p_hotel_id::text);
  end if;
  return v_hotel;
end $$;

-- Names the hotel that is in the way. The index decides a race, but knows no twin whose elder has been renamed.
create or replace function stock.check_hotel_name(p_hotel stock.hotel) returns void
language plpgsql volatile as $$
begin
  perform core.fail('HOTEL_EXISTS', name, city) from stock.hotel
  where core.city_key(city) = core.city_key(p_hotel.city) and core.name_key(name) = core.name_key(p_hotel.name)
    and id is distinct from p_hotel.id;
end $$;

create or replace function stock.create_hotel(
  p_actor_id bigint, p_name text, p_city text, p_settle_type text, p_pms text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_hotel stock.hotel;
begin
  perform core.begin_command(p_actor_id, 'stock.create_hotel');
  v_hotel.name := core.required_text(p_name, 'name', 100);
  v_hotel.city := core.required_text(p_city, 'city', 50);
  v_hotel.settle_type := stock.settle_type(core.required(p_settle_type, 'settleType'), 'settleType');
  v_hotel.pms := stock.pms_name(p_pms);
  perform stock.check_hotel_name(v_hotel);

  insert into stock.hotel (name, city, settle_type, pms)
  values (v_hotel.name, v_hotel.city, v_hotel.settle_type, v_hotel.pms)
  returning id into v_hotel.id;
  perform core.record(p_actor_id, 'CREATE_HOTEL', 'hotel', v_hotel.id, stock.hotel_json(v_hotel));
  return jsonb_build_object('hotelId', v_hotel.id);
exception
  when unique_violation then return core.fail('HOTEL_EXISTS', p_name, p_city);
  when lock_not_available or deadlock_detected then return core.fail_busy(sqlstate);
end $$;
call core.expose('stock.create_hotel', stock.keepers(), 'Create a hotel.');

create or replace function stock.update_hotel(
  p_actor_id bigint, p_hotel_id bigint, p_name text = null, p_city text = null, p_settle_type text = null,
  p_pms text = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was stock.hotel;
  v_hotel stock.hotel;
begin
  perform core.begin_command(p_actor_id, 'stock.update_hotel');
  perform stock.lock_hotels(array[p_hotel_id]);
  perform core.check_version('hotel', p_hotel_id, p_version,
    core.edited(jsonb_build_object('name', p_name, 'city', p_city, 'settleType', p_settle_type, 'pms', p_pms)));
  v_was := stock.existing_hotel(p_hotel_id);
  v_hotel := v_was;
  v_hotel.name := core.required_text(coalesce(p_name, v_was.name), 'name', 100);
  v_hotel.city := core.required_text(coalesce(p_city, v_was.city), 'city', 50);
  v_hotel.settle_type := stock.settle_type(coalesce(p_settle_type, v_was.settle_type), 'settleType');
  v_hotel.pms := case when p_pms is null or p_pms = v_was.pms then v_was.pms else stock.pms_name(p_pms) end;
  -- A stored twin can be edited, and is one no longer once it has a name of its own.
  if core.city_key(v_hotel.city) <> core.city_key(v_was.city)
    or core.name_key(v_hotel.name) <> core.name_key(v_was.name)
  then
    perform stock.check_hotel_name(v_hotel);
    v_hotel.twin_no := 0;
  end if;

  update stock.hotel
  set (name, city, settle_type, pms, twin_no)
    = (v_hotel.name, v_hotel.city, v_hotel.settle_type, v_hotel.pms, v_hotel.twin_no)
  where id = p_hotel_id;
  perform core.record(p_actor_id, 'UPDATE_HOTEL', 'hotel', p_hotel_id,
    stock.hotel_json(v_hotel) || core.changes(stock.hotel_json(v_was), stock.hotel_json(v_hotel)));
exception
  when unique_violation then perform core.fail('HOTEL_EXISTS', v_hotel.name, v_hotel.city);
  when lock_not_available or deadlock_detected then perform core.fail_busy(sqlstate);
end $$;
call core.expose('stock.update_hotel', stock.keepers(), 'Change a hotel. What is left out stays.');

create or replace function stock.hotel_json(p_hotel stock.hotel) returns jsonb
language sql stable as $$
  select jsonb_build_object('hotelId', p_hotel.id, 'name', p_hotel.name, 'city', p_hotel.city,
    'settleType', p_hotel.settle_type, 'pms', p_hotel.pms)
$$;

create or replace function stock.read_hotel(p_actor_id bigint, p_hotel_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.read_hotel');
  return stock.hotel_json(stock.existing_hotel(p_hotel_id))
    || jsonb_build_object('version', core.version('hotel', array[p_hotel_id]));
end $$;
call core.expose('stock.read_hotel', stock.readers(), 'Read a hotel.');

create or replace function stock.list_hotels(
  p_actor_id bigint, p_keyword text = null, p_city text = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.list_hotels');
  return (
    with matching as (
      select h.id, h from stock.hotel h
      where core.mentions(h.name, p_keyword)
        and (core.trimmed(p_city) is null or core.city_key(h.city) = core.city_key(p_city))
    )
    select core.page(
      jsonb_agg(stock.hotel_json(h) || jsonb_build_object('version', core.version('hotel', array[id])) order by id),
      (select count(*) from matching))
    from (
      select * from matching order by id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('stock.list_hotels', stock.readers(), 'List hotels.');

create or replace function stock.room_type_json(p_room_type stock.room_type) returns jsonb
language sql stable as $$
  select jsonb_build_object('roomTypeId', p_room_type.id, 'name', p_room_type.name,
    'roomCategory', p_room_type.room_category, 'pmsCode', p_room_type.pms_code)
$$;

-- The caller holds the hotel.
create or replace function stock.check_room_type_name(p_hotel_id bigint, p_name text) returns void
language plpgsql volatile as $$
begin
  perform core.fail('ROOM_TYPE_EXISTS', name) from stock.room_type
  where hotel_id = p_hotel_id and core.name_key(name) = core.name_key(p_name);
end $$;

create or replace function stock.create_room_type(
  p_actor_id bigint, p_hotel_id bigint, p_name text, p_room_category text, p_pms_code text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_room_type stock.room_type;
begin
  perform core.begin_command(p_actor_id, 'stock.create_room_type');
  v_room_type.name := core.required_text(p_name, 'name', 100);
  v_room_type.room_category := core.required_text(p_room_category, 'roomCategory', 64);
  v_room_type.pms_code := core.trimmed(core.text_up_to(p_pms_code, 'pmsCode', 64));
  perform stock.lock_hotels(array[p_hotel_id]);
  perform stock.check_room_type_name(p_hotel_id, v_room_type.name);

  insert into stock.room_type (hotel_id, name, room_category, pms_code)
  values (p_hotel_id, v_room_type.name, v_room_type.room_category, v_room_type.pms_code)
  returning id into v_room_type.id;
  perform core.record(p_actor_id, 'CREATE_ROOM_TYPE', 'room_type', v_room_type.id, stock.room_type_json(v_room_type));
  return jsonb_build_object('roomTypeId', v_room_type.id);
end $$;
call core.expose('stock.create_room_type', stock.keepers(), 'Add a room type to a hotel.');

create or replace function stock.update_room_type(
  p_actor_id bigint, p_room_type_id bigint, p_name text = null, p_room_category text = null, p_pms_code text = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was stock.room_type;
  v_room_type stock.room_type;
begin
  perform core.begin_command(p_actor_id, 'stock.update_room_type');
  perform stock.lock_hotels(array[stock.hotel_of(p_room_type_id)]);
  perform core.check_version('room_type', p_room_type_id, p_version,
    core.edited(jsonb_build_object('name', p_name, 'roomCategory', p_room_category, 'pmsCode', p_pms_code)));
  select * into v_was from stock.room_type where id = p_room_type_id;
  -- A stored twin can be edited.
  if core.name_key(p_name) <> core.name_key(v_was.name) then
    perform stock.check_room_type_name(v_was.hotel_id, p_name);
  end if;

  update stock.room_type
  set name = core.required_text(coalesce(p_name, name), 'name', 100),
    room_category = core.required_text(coalesce(p_room_category, room_category), 'roomCategory', 64),
    pms_code = core.trimmed(core.text_up_to(coalesce(p_pms_code, pms_code), 'pmsCode', 64))
  where id = p_room_type_id
  returning * into v_room_type;
  perform core.record(p_actor_id, 'UPDATE_ROOM_TYPE', 'room_type', p_room_type_id,
    stock.room_type_json(v_room_type) || core.changes(stock.room_type_json(v_was), stock.room_type_json(v_room_type)));
exception
  when unique_violation then perform core.fail('ROOM_TYPE_EXISTS', p_name);
  when lock_not_available or deadlock_detected then perform core.fail_busy(sqlstate);
end $$;
call core.expose('stock.update_room_type', stock.keepers(), 'Change a room type. What is left out stays.');

create or replace function stock.list_room_types(
  p_actor_id bigint, p_hotel_id bigint, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.list_room_types');
  perform stock.existing_hotel(p_hotel_id);
  return (
    select core.page(
      jsonb_agg(stock.room_type_json(t) || jsonb_build_object('version', core.version('room_type', array[id]))
        order by id),
      (select count(*) from stock.room_type where hotel_id = p_hotel_id))
    from (
      select t.id, t from stock.room_type t where t.hotel_id = p_hotel_id order by t.id
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('stock.list_room_types', stock.readers(), 'List a hotel''s room types.');
