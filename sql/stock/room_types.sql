-- A hotel's room types.

call core.guard('stock.room_type', 'Call stock.create_room_type or stock.update_room_type.');

create or replace function stock.room_type_json(p_room_type stock.room_type) returns jsonb
language sql stable as $$
  select jsonb_build_object('roomTypeId', p_room_type.id, 'name', p_room_type.name,
    'roomCategory', p_room_type.room_category, 'pmsCode', p_room_type.pms_code, 'sleeps', p_room_type.sleeps,
    'breakfast', p_room_type.breakfast, 'active', p_room_type.active)
$$;

create or replace function stock.record_room_type(
  p_actor_id bigint, p_op_type text, p_was stock.room_type, p_room_type stock.room_type
) returns void
language sql volatile as $$
  select core.record(p_actor_id, p_op_type, 'room_type', p_room_type.id,
    stock.room_type_json(p_room_type) || core.changes(stock.room_type_json(p_was), stock.room_type_json(p_room_type)))
$$;

-- The caller holds the hotel.
create or replace function stock.check_room_type_name(p_hotel_id bigint, p_name text) returns void
language plpgsql volatile as $$
begin
  perform core.fail('ROOM_TYPE_EXISTS', name) from stock.room_type
  where hotel_id = p_hotel_id and core.name_key(name) = core.name_key(p_name);
end $$;

-- `p_at` is what precedes a field's name in a refusal.
create or replace function stock.parse_room_type(p_json jsonb, p_at text) returns stock.room_type
language plpgsql volatile as $$
declare
  v stock.room_type;
begin
  v.name := core.required_text(p_json ->> 'name', p_at || 'name', 100);
  v.room_category := core.required_text(p_json ->> 'roomCategory', p_at || 'roomCategory', 64);
  v.pms_code := core.trimmed(core.text_up_to(p_json ->> 'pmsCode', p_at || 'pmsCode', 64));
  v.sleeps := core.in_range((p_json ->> 'sleeps')::integer, p_at || 'sleeps', 1, 50);
  v.breakfast := p_json ->> 'breakfast';
  return v;
end $$;

-- The caller holds the hotel.
create or replace function stock.add_room_type(p_actor_id bigint, p_hotel_id bigint, p_room_type stock.room_type)
returns bigint
language plpgsql volatile as $$
begin
  perform stock.check_room_type_name(p_hotel_id, p_room_type.name);
  insert into stock.room_type (hotel_id, name, room_category, pms_code, sleeps, breakfast)
  values (p_hotel_id, p_room_type.name, p_room_type.room_category, p_room_type.pms_code, p_room_type.sleeps,
    p_room_type.breakfast)
  returning * into p_room_type;
  perform core.record(p_actor_id, 'CREATE_ROOM_TYPE', 'room_type', p_room_type.id, stock.room_type_json(p_room_type));
  return p_room_type.id;
end $$;

create or replace function stock.create_room_type(
  p_actor_id bigint, p_hotel_id bigint, p_name text, p_room_category text, p_pms_code text = null,
  p_sleeps integer = null, p_breakfast boolean = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_room_type stock.room_type;
begin
  perform core.begin_command(p_actor_id, 'stock.create_room_type');
  v_room_type := stock.parse_room_type(jsonb_build_object('name', p_name, 'roomCategory', p_room_category,
    'pmsCode', p_pms_code, 'sleeps', p_sleeps, 'breakfast', p_breakfast), '');
  perform stock.lock_hotels(array[p_hotel_id]);
  return jsonb_build_object('roomTypeId', stock.add_room_type(p_actor_id, p_hotel_id, v_room_type));
end $$;
call core.expose('stock.create_room_type', stock.keepers(), 'Add a room type to a hotel.');

create or replace function stock.update_room_type(
  p_actor_id bigint, p_room_type_id bigint, p_name text = null, p_room_category text = null, p_pms_code text = null,
  p_sleeps integer = null, p_breakfast boolean = null, p_active boolean = null, p_unset text[] = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_given constant jsonb := jsonb_build_object('name', p_name, 'roomCategory', p_room_category, 'pmsCode', p_pms_code,
    'sleeps', p_sleeps, 'breakfast', p_breakfast, 'active', p_active);
  v_was stock.room_type;
  v_room_type stock.room_type;
begin
  perform core.begin_command(p_actor_id, 'stock.update_room_type');
  perform core.one_of(field, 'unset', '{sleeps,breakfast}') from unnest(p_unset) field;
  perform stock.lock_hotels(array[stock.hotel_of(p_room_type_id)]);
  perform core.check_version('room_type', p_room_type_id, p_version, core.edited(v_given, p_unset));
  select * into v_was from stock.room_type where id = p_room_type_id;
  v_room_type :=
    stock.parse_room_type(stock.room_type_json(v_was) - coalesce(p_unset, '{}') || jsonb_strip_nulls(v_given), '');
  -- A stored twin can be edited.
  if core.name_key(p_name) <> core.name_key(v_was.name) then
    perform stock.check_room_type_name(v_was.hotel_id, p_name);
  end if;

  update stock.room_type
  set (name, room_category, pms_code, sleeps, breakfast, active) = (v_room_type.name, v_room_type.room_category,
    v_room_type.pms_code, v_room_type.sleeps, v_room_type.breakfast, coalesce(p_active, active))
  where id = p_room_type_id
  returning * into v_room_type;
  perform stock.record_room_type(p_actor_id, 'UPDATE_ROOM_TYPE', v_was, v_room_type);
exception
  when unique_violation then perform core.fail('ROOM_TYPE_EXISTS', p_name);
  when lock_not_available or deadlock_detected then perform core.fail_busy(sqlstate);
end $$;
call core.expose('stock.update_room_type', stock.keepers(), 'Change or retire a room type. What is left out stays.');

create or replace function stock.list_room_types(
  p_actor_id bigint, p_hotel_id bigint, p_page integer = null, p_page_size integer = null, p_active boolean = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.list_room_types');
  perform stock.existing_hotel(p_hotel_id);
  return (
    select core.page(
      jsonb_agg(stock.room_type_json(t) || jsonb_build_object('version', core.version('room_type', array[id]))
        order by id),
      (select count(*) from stock.room_type where hotel_id = p_hotel_id and active = coalesce(p_active, active)))
    from (
      select t.id, t from stock.room_type t where t.hotel_id = p_hotel_id and t.active = coalesce(p_active, t.active)
      order by t.id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('stock.list_room_types', stock.readers(), 'List a hotel''s room types.');
