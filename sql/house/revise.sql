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
    and revised.room_count > 0 and revised.city in (was.city, h.city)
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

-- The caller holds the order, unless this is a preview, which writes nothing.
create or replace function house.revise_requirement(
  p_actor_id bigint, p_old house.requirement, p_start_date date, p_nights jsonb, p_preview boolean
) returns jsonb
language plpgsql volatile as $$
declare
  v_nights constant house.night[] := house.parse_nights(p_nights);
  v_revision constant jsonb := house.revision_json(p_old.id, p_start_date, v_nights);
  v_new_id bigint;
begin
  if p_preview then
    return v_revision;
  end if;

  update house.requirement set status = 'VOIDED', has_read_only_rows = false where id = p_old.id;
  v_new_id := house.insert_requirement(p_old.order_id, p_start_date, p_nights);
  update house.requirement
  set status = house.open_status(p_old.claimer_id, departure_code), claimer_id = p_old.claimer_id,
    transfer_count = p_old.transfer_count, has_read_only_rows = v_revision -> 'lost' <> '[]'
  where id = v_new_id;

  update house.assignment a set requirement_id = v_new_id, day_number = fit.day_number
  from house.fit_rows(p_old.id, p_start_date, v_nights) fit where a.id = fit.assignment_id;
  delete from house.guest_night n using house.guest g
  where g.order_id = p_old.order_id and n.guest_id = g.id and n.day_number > cardinality(v_nights);

  perform core.record(p_actor_id, 'REVISE_ORDER', 'requirement', v_new_id, jsonb_build_object(
    'voidedRequirementId', p_old.id, 'keptIds', jsonb_path_query_array(v_revision, '$.kept[*].assignmentId'),
    'readOnlyIds', jsonb_path_query_array(v_revision, '$.lost[*].assignmentId')));
  return v_revision || jsonb_build_object('requirementId', v_new_id);
end $$;

create or replace function house.revise_order(
  p_actor_id bigint, p_order_id bigint, p_start_date date, p_nights jsonb, p_preview boolean = false
) returns jsonb
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.revise_order');
  perform core.plausible_date(core.required(p_start_date, 'startDate'), 'startDate'), house.parse_nights(p_nights);
  -- A preview only reads, so it waits for nobody.
  select * into v_requirement from house.requirement
  where p_preview and order_id = p_order_id and status not in ('VOIDED', 'CANCELLED');
  if not found then
    v_requirement := house.lock_uncancelled_order(p_order_id);
  end if;
  return house.revise_requirement(p_actor_id, v_requirement, p_start_date, p_nights, p_preview);
end $$;
call core.expose('house.revise_order', '{ORDER_ENTRY}',
  'Change an order''s dates or nights. Its requirement is replaced; rows that no longer fit become read-only.');
