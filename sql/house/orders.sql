-- Tour orders. Each has one current requirement: the rooms that it needs, night by night.

-- `p_nights` is [{"city", "roomCount"}, ...]. A night with no room needs no city.
create or replace function house.insert_requirement(p_order_id bigint, p_start_date date, p_nights jsonb) returns bigint
language plpgsql volatile as $$
declare
  v_night_count constant integer := core.list_length(p_nights, 'nights', 366);
  v_requirement_id bigint;
begin
  if v_night_count = 0 then
    perform core.fail('FIELD_REQUIRED', 'nights');
  end if;
  insert into house.requirement (order_id, start_date, night_count)
  values (p_order_id, core.plausible_date(core.required(p_start_date, 'startDate'), 'startDate'), v_night_count)
  returning id into v_requirement_id;

  insert into house.night (requirement_id, day_number, room_count, city)
  select v_requirement_id, day_number,
    core.in_range(core.required(room_count, at || 'roomCount'), at || 'roomCount', 0, 1000000),
    case when room_count = 0 and core.trimmed(city) is null then '' else core.required_text(city, at || 'city', 50) end
  from (
    select day_number, 'nights[' || day_number - 1 || '].' as at, night ->> 'city' as city,
      (night ->> 'roomCount')::integer as room_count
    from jsonb_array_elements(p_nights) with ordinality as given (night, day_number)
  ) nights;
  return v_requirement_id;
end $$;

-- `p_guests` is a head count, or a list whose entries are names or {"name", "phone"}.
create or replace function house.insert_guests(p_order_id bigint, p_guests jsonb) returns void
language plpgsql volatile as $$
declare
  v_guest_count integer;
begin
  if jsonb_typeof(p_guests) = 'number' then
    v_guest_count := core.in_range(p_guests::text::integer, 'guests', 0, 1000);
  else
    v_guest_count := core.list_length(p_guests, 'guests', 1000);
    insert into house.guest (order_id, name, phone)
    select p_order_id,
      core.required_text(case jsonb_typeof(guest) when 'string' then guest #>> '{}' else guest ->> 'name' end,
        'guests[' || n - 1 || '].name', 100),
      core.trimmed(core.text_up_to(guest ->> 'phone', 'guests[' || n - 1 || '].phone', 32))
    from jsonb_array_elements(p_guests) with ordinality as given (guest, n);
  end if;
  update house.tour_order set guest_count = v_guest_count where id = p_order_id;
end $$;

create or replace function house.create_order(
  p_actor_id bigint, p_order_no text, p_start_date date, p_nights jsonb, p_guests jsonb = null,
  p_departure_code text = null, p_remark text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_order_id bigint;
  v_requirement_id bigint;
begin
  perform core.begin_command(p_actor_id, 'house.create_order');
  insert into house.tour_order (order_no, departure_code, remark, created_by, created_at)
  values (core.required_text(p_order_no, 'orderNo', 64),
    core.trimmed(core.text_up_to(p_departure_code, 'departureCode', 64)), core.text_up_to(p_remark, 'remark', 1000),
    p_actor_id, core.now())
  on conflict (order_no) do nothing
  returning id into v_order_id;
  if not found then
    perform core.fail('ORDER_NO_TAKEN', core.trimmed(p_order_no));
  end if;

  v_requirement_id := house.insert_requirement(v_order_id, p_start_date, p_nights);
  if p_guests <> 'null' then
    perform house.insert_guests(v_order_id, p_guests);
  end if;
  perform core.record(p_actor_id, 'CREATE_ORDER', 'requirement', v_requirement_id,
    jsonb_build_object('orderId', v_order_id));
  return jsonb_build_object('orderId', v_order_id, 'requirementId', v_requirement_id);
exception when lock_not_available or deadlock_detected then
  -- Another transaction is entering the same order number.
  return core.fail_busy(sqlstate);
end $$;
call core.expose('house.create_order', '{ORDER_ENTRY}', 'Enter an order. Its requirement goes into the pool.');

-- Locks an order and then its current requirement, which cannot be replaced while the order is held.
create or replace function house.lock_order(p_order_id bigint) returns house.requirement
language plpgsql volatile as $$
declare
  v_requirement_id bigint;
begin
  perform core.lock('house:order:write', core.required(p_order_id, 'orderId'));
  select id into v_requirement_id from house.requirement where order_id = p_order_id and status <> 'VOIDED';
  if not found then
    perform core.fail('NOT_FOUND', 'orderId', p_order_id::text);
  end if;
  return house.locked_requirement(v_requirement_id);
end $$;

create or replace function house.cancel_order(p_actor_id bigint, p_order_id bigint, p_reason text) returns void
language plpgsql volatile as $$
declare
  v_reason text;
  v_requirement house.requirement;
  v_removed_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'house.cancel_order');
  v_reason := core.required_text(p_reason, 'reason', 200);
  v_requirement := house.lock_order(p_order_id);
  if v_requirement.status = 'CANCELLED' then
    perform core.fail('ORDER_CANCELLED');
  end if;

  update house.tour_order set status = 'CANCELLED' where id = p_order_id;
  update house.requirement set status = 'CANCELLED' where id = v_requirement.id;
  v_removed_ids := house.live_row_ids(v_requirement.id);
  perform house.remove_rows(v_removed_ids);
  perform core.record(p_actor_id, 'CANCEL_ORDER', 'requirement', v_requirement.id,
    jsonb_build_object('reason', v_reason, 'removedIds', v_removed_ids));
end $$;
call core.expose('house.cancel_order', '{ORDER_ENTRY}',
  'Cancel an order: its rows are removed and their stock returned. The requirement keeps its owner.');
