-- Reading requirements. No read takes a lock.

-- A requirement's nights, each with how far it has got.
create or replace function house.nights_json(p_requirement house.requirement) returns jsonb
language sql stable as $$
  select jsonb_agg(jsonb_build_object(
    'dayNumber', n.day_number, 'stayDate', p_requirement.start_date + n.day_number - 1, 'city', n.city,
    'roomCount', n.room_count, 'confirmedCount', placed.confirmed, 'inquiringCount', placed.inquiring,
    'arrange', case when placed.inquiring > 0 then 'waiting' when placed.confirmed > 0 then 'confirmed' else 'pending' end
  ) order by n.day_number)
  from house.night n
  cross join lateral (
    select coalesce(sum(a.room_count) filter (where a.status = 'CONFIRMED'), 0) as confirmed,
      coalesce(sum(a.room_count) filter (where a.status = 'INQUIRING'), 0) as inquiring
    from house.assignment a
    where a.requirement_id = n.requirement_id and a.day_number = n.day_number and a.deleted_at is null
  ) placed
  where n.requirement_id = p_requirement.id
$$;

create or replace function house.requirement_json(p_requirement house.requirement) returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'requirementId', p_requirement.id, 'status', p_requirement.status, 'startDate', p_requirement.start_date,
    'claimerId', p_requirement.claimer_id, 'claimerName', core.display_name(p_requirement.claimer_id),
    'transferCount', p_requirement.transfer_count, 'orderId', o.id, 'orderNo', o.order_no, 'orderStatus', o.status,
    'departureCode', o.departure_code, 'guestCount', o.guest_count, 'remark', o.remark,
    'nights', house.nights_json(p_requirement))
  from house.tour_order o where o.id = p_requirement.order_id
$$;

create or replace function house.read_requirement(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_requirement house.requirement;
begin
  perform core.authorize(p_actor_id, 'house.read_requirement');
  select * into v_requirement from house.requirement where id = p_requirement_id;
  if not found then
    perform core.fail('NOT_FOUND', 'requirementId', p_requirement_id::text);
  end if;

  return house.requirement_json(v_requirement) || jsonb_build_object(
    'guests', array(
      select jsonb_build_object('name', name, 'phone', phone) from house.guest
      where order_id = v_requirement.order_id order by id),
    'assignments', array(
      select house.terms_json(a) || jsonb_build_object('arrange', house.arrange(a), 'status', a.status,
        'stayDate', a.stay_date, 'readOnly', a.day_number is null, 'hotelName', h.name, 'roomTypeName', t.name)
      from house.assignment a
      join stock.hotel h on h.id = a.hotel_id
      join stock.room_type t on t.id = a.room_type_id
      where a.requirement_id = p_requirement_id and a.deleted_at is null
      order by a.stay_date, a.id));
end $$;
call core.expose('house.read_requirement', house.readers(), 'Read a requirement with its nights and its live rows.');

-- `p_from` and `p_to` bound the arrival; `p_keyword` is part of an order number.
create or replace function house.list_requirements(
  p_actor_id bigint, p_scope text = null, p_status text = null, p_keyword text = null, p_city text = null,
  p_claimer_id bigint = null, p_from date = null, p_to date = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_scope text;
  v_keyword constant text := core.trimmed(p_keyword);
  v_city constant text := core.trimmed(p_city);
begin
  perform core.authorize(p_actor_id, 'house.list_requirements');
  v_scope := core.one_of(coalesce(p_scope, 'all'), 'scope', '{pool,mine,all}');
  perform core.one_of(p_status, 'status', '{PENDING,PROCESSING,FINALIZED,REJECTED,CANCELLED,VOIDED}');
  return (
    with matching as not materialized (
      select r.id, r.start_date from house.requirement r
      where (v_scope <> 'pool' or r.status = 'PENDING')
        and (v_scope <> 'mine' or r.claimer_id = p_actor_id)
        and (p_status is null or r.status = p_status)
        and (p_claimer_id is null or r.claimer_id = p_claimer_id)
        and (p_from is null or r.start_date >= p_from)
        and (p_to is null or r.start_date <= p_to)
        and (v_keyword is null or exists (
          select from house.tour_order o where o.id = r.order_id and core.mentions(o.order_no, v_keyword)))
        and (v_city is null or exists (select from house.night n where n.requirement_id = r.id and n.city = v_city))
    )
    select core.page(jsonb_agg(house.requirement_json(r) order by r.start_date, r.id), (select count(*) from matching))
    from (
      select id from matching order by start_date, id
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
    join house.requirement r using (id)
  );
end $$;
call core.expose('house.list_requirements', house.readers(), 'List the pool, your own requirements or all, soonest arrival first.');
