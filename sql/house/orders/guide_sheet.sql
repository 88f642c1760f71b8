-- The guide's sheet: where an order or a group sleeps, whom to ring there, and what to pay at each desk.
-- It can be read at any time, so it lists only confirmed rooms as stays, and names the nights that still lack some.

create or replace function house.guide_sheet_json(p_reference text, p_owner_id bigint, p_requirement_ids bigint[])
returns jsonb
language sql stable as $$
  with confirmed as (
    select house.without_top_up(a) as confirmed_row, a.hotel_id, a.stay_date from house.rows_of(p_requirement_ids) a
    where house.has_firm_rooms(a)
  )
  select jsonb_build_object('reference', p_reference, 'coordinatorName', core.display_name(p_owner_id),
    'stays', house.stays_json(array(select confirmed_row from confirmed), false),
    'contacts', array(
      select contact || jsonb_build_object('hotelName', h.name)
      from (select hotel_id, min(stay_date) as first_night from confirmed group by hotel_id) used
      join stock.hotel h on h.id = used.hotel_id, jsonb_array_elements(h.contacts) with ordinality listed (contact, n)
      order by used.first_night, h.id, n),
    'shortNights', array(
      select jsonb_build_object('stayDate', n.stay_date, 'city', n.city, 'shortCount', sum(n.short_count))
      from house.requirement r, house.progress(r.id, r.start_date) n
      where r.id = any (p_requirement_ids) and n.short_count > 0 group by n.stay_date, n.city order by n.stay_date),
    'parties', array(
      select jsonb_build_object('orderNo', house.order_no(r.order_id), 'unnamedCount', house.unnamed_count(r.order_id),
        'guests', array(select name from house.guest where order_id = r.order_id order by id))
      from house.requirement r where r.id = any (p_requirement_ids) order by r.order_id))
$$;

create or replace function house.read_guide_sheet(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_requirement house.requirement;
begin
  perform core.authorize(p_actor_id, 'house.read_guide_sheet');
  v_requirement := house.existing_requirement(p_requirement_id);
  if v_requirement.status in ('VOIDED', 'CANCELLED') then
    perform core.fail(case v_requirement.status when 'VOIDED' then 'REQUIREMENT_VOIDED' else 'ORDER_NOT_ACTIVE' end);
  end if;
  return house.guide_sheet_json(house.order_no(v_requirement.order_id), v_requirement.claimer_id,
    array[p_requirement_id]);
end $$;
call core.expose('house.read_guide_sheet', house.readers(), 'Read the guide''s sheet of an order.');

create or replace function house.read_group_guide_sheet(p_actor_id bigint, p_group_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_group house.tour_group;
begin
  perform core.authorize(p_actor_id, 'house.read_group_guide_sheet');
  v_group := house.existing_group(p_group_id);
  return house.guide_sheet_json(v_group.departure_code, v_group.claimer_id,
    array(select id from house.members(v_group) where status <> 'CANCELLED'));
end $$;
call core.expose('house.read_group_guide_sheet', house.readers(), 'Read the guide''s sheet of a group.');
