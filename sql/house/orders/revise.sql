-- Revising an order. The old requirement is voided, so that a screen that still shows it can change nothing.
-- No stock moves and no hotel is told: a row that no longer fits is kept, read-only, until a person removes it.

-- Each live row with its day in the new itinerary, or none if it does not fit.
create or replace function house.fit_rows(p_requirement_id bigint, p_start_date date, p_nights house.night[])
returns table (assignment_id bigint, day_number integer)
language sql stable as $$
  select a.id, revised.day_number
  from house.assignment a
  join stock.hotel h on h.id = a.hotel_id
  left join house.night was on was.requirement_id = a.requirement_id and was.day_number = a.day_number
  left join unnest(p_nights) revised on a.day_number is not null and revised.day_number = a.stay_date - p_start_date + 1
    and revised.room_count > 0 and stock.town_key(revised.city) in (stock.town_key(was.city), stock.town_key(h.city))
  where a.requirement_id = p_requirement_id and a.deleted_at is null
$$;

create or replace function house.revision_json(p_requirement_id bigint, p_start_date date, p_nights house.night[])
returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'kept', coalesce(jsonb_agg(record order by a.stay_date, a.id) filter (where fit.day_number is not null), '[]'),
    'lost', coalesce(jsonb_agg(record order by a.stay_date, a.id) filter (where fit.day_number is null), '[]'))
  from house.fit_rows(p_requirement_id, p_start_date, p_nights) fit
  join house.assignment a on a.id = fit.assignment_id
  join stock.hotel h on h.id = a.hotel_id
  join stock.room_type t on t.id = a.room_type_id
  join house.requirement r on r.id = a.requirement_id
  join house.tour_order o on o.id = r.order_id
  cross join jsonb_build_object('assignmentId', a.id, 'dayNumber', fit.day_number, 'stayDate', a.stay_date,
    'orderNo', o.order_no, 'hotelName', h.name, 'roomTypeName', t.name, 'roomCount', a.room_count, 'status', a.status,
    'settlementPrice', a.settlement_price) record
$$;

-- A guest's night away, or in another room, keeps its date. Only where the trip moves whole, or to other dates
-- altogether, does it keep its day instead. One that the new itinerary has no place for goes.
create or replace function house.move_guest_nights(p_old house.requirement, p_start_date date, p_nights house.night[])
returns void
language plpgsql volatile as $$
declare
  v_old_cities constant text[] := array(
    select stock.town_key(city) from house.night where requirement_id = p_old.id order by day_number);
  v_cities constant text[] := array(select stock.town_key(city) from unnest(p_nights) order by day_number);
  v_keeps_days constant boolean := v_cities = v_old_cities
    or not daterange(p_old.start_date, p_old.end_date) && daterange(p_start_date, p_start_date + cardinality(p_nights));
  v_shift constant integer := case when v_keeps_days then 0 else p_old.start_date - p_start_date end;
  v_nights house.guest_night[];
begin
  with gone as (
    delete from house.guest_night n using house.guest g where g.order_id = p_old.order_id and n.guest_id = g.id
    returning n
  )
  select array_agg(n) into v_nights from gone;
  insert into house.guest_night (guest_id, day_number, room, room_type_id)
  select guest_id, day_number + v_shift, room, room_type_id from unnest(v_nights)
  where day_number + v_shift between 1 and cardinality(p_nights)
    and (not v_keeps_days or v_cities[day_number] = v_old_cities[day_number]);
end $$;

-- A form rests on the itinerary that it showed. A revise rests on its preview too, which lists the rows.
create or replace function house.check_revision_seen(p_order_ids bigint[], p_version text, p_preview boolean)
returns void
language plpgsql stable as $$
begin
  perform house.check_not_since(p_order_ids, p_version, '{REVISE_ORDER}', 'itinerary');
  if p_preview is not true then
    perform house.check_rows_seen(p_order_ids, p_version, house.asked_terms() || '{confirmed}');
  end if;
end $$;

-- The caller holds the order, unless this is a preview, which writes nothing.
create or replace function house.revise_requirement(
  p_actor_id bigint, p_old house.requirement, p_start_date date, p_nights jsonb, p_preview boolean
) returns jsonb
language plpgsql volatile as $$
declare
  v_wanted constant jsonb := house.with_old_wants(p_old, p_nights);
  v_nights constant house.night[] := house.parse_nights(v_wanted);
  v_revision constant jsonb := house.revision_json(p_old.id, p_start_date, v_nights);
  v_new_id bigint;
begin
  perform house.check_room_mix(p_old.order_id, v_nights);
  if p_preview then
    return v_revision;
  end if;

  update house.requirement set status = 'VOIDED', has_read_only_rows = false where id = p_old.id;
  v_new_id := house.insert_requirement(p_old.order_id, p_start_date, v_wanted);
  update house.requirement
  set status = house.open_status(p_old.claimer_id, departure_code), claimer_id = p_old.claimer_id,
    transfer_count = p_old.transfer_count, has_read_only_rows = v_revision -> 'lost' <> '[]'
  where id = v_new_id;

  update house.assignment a set requirement_id = v_new_id, day_number = fit.day_number
  from house.fit_rows(p_old.id, p_start_date, v_nights) fit where a.id = fit.assignment_id;
  perform house.move_guest_nights(p_old, p_start_date, v_nights);

  perform core.record(p_actor_id, 'REVISE_ORDER', 'requirement', v_new_id, jsonb_build_object(
    'voidedRequirementId', p_old.id, 'keptIds', jsonb_path_query_array(v_revision, '$.kept[*].assignmentId'),
    'readOnlyIds', jsonb_path_query_array(v_revision, '$.lost[*].assignmentId')));
  return v_revision || jsonb_build_object('requirementId', v_new_id);
end $$;

create or replace function house.revise_order(
  p_actor_id bigint, p_order_id bigint, p_start_date date, p_nights jsonb, p_preview boolean = false,
  p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_role constant text := core.begin_command(p_actor_id, 'house.revise_order');
  v_requirement house.requirement;
  v_shown jsonb := '{}';
begin
  perform core.plausible_date(core.required(p_start_date, 'startDate'), 'startDate'), house.parse_nights(p_nights);
  -- A preview only reads, so it waits for nobody. Its version is read first, and so is never newer than its rows.
  if p_preview then
    v_shown := jsonb_build_object('version', house.orders_version(array[p_order_id]));
  end if;
  select * into v_requirement from house.requirement
  where p_preview and order_id = p_order_id and status not in ('VOIDED', 'CANCELLED');
  if not found then
    v_requirement := house.lock_uncancelled_order(p_order_id);
  end if;
  perform house.check_revision_seen(array[p_order_id], p_version, p_preview);
  return house.priced_for(v_role,
    house.revise_requirement(p_actor_id, v_requirement, p_start_date, p_nights, p_preview) || v_shown);
end $$;
call core.expose('house.revise_order', '{ORDER_ENTRY}',
  'Change an order''s dates or nights. Its requirement is replaced; rows that no longer fit become read-only.');
