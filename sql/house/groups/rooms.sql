-- Booking rooms for a whole group, all or nothing. A group's day 1 is the night of its own start date.

create or replace function house.owned_group(p_actor_id bigint, p_group_id bigint) returns house.tour_group
language plpgsql volatile as $$
declare
  v_group constant house.tour_group := house.locked_group(p_group_id);
begin
  perform house.check_formed(v_group.departure_code);
  if v_group.claimer_id is null then
    perform core.fail('NOT_CLAIMED');
  elsif v_group.claimer_id <> p_actor_id then
    perform core.fail('NOT_OWNER', core.display_name(v_group.claimer_id));
  end if;
  return v_group;
end $$;

-- The members that rooms can be booked on.
create or replace function house.bookable_members(p_group house.tour_group) returns setof house.requirement
language sql stable as $$
  select * from house.members(p_group) where status = 'PENDING' and not in_exception
$$;

-- An order that a plan names is never skipped in silence.
create or replace function house.check_named_member(
  p_actor_id bigint, p_group house.tour_group, p_requirement_id bigint
) returns void
language plpgsql volatile as $$
declare
  v_requirement constant house.requirement := house.existing_requirement(p_requirement_id);
begin
  if v_requirement.departure_code is distinct from p_group.departure_code then
    perform core.fail('NOT_IN_THIS_GROUP', house.order_no(v_requirement.order_id), p_group.departure_code);
  end if;
  perform house.check_workable(p_actor_id, v_requirement, p_books => true);
end $$;

-- Who gets an item, and how many rooms: the members that it names, or else those who sleep in its hotel's city.
create or replace function house.share_out(p_group house.tour_group, p_items house.item[], p_given jsonb)
returns table (item_number integer, requirement_id bigint, day_number integer, room_count integer)
language sql stable as $$
  select i.ordinality::integer, m.id, n.day_number, n.room_count
  from unnest(p_items) with ordinality i
  join stock.hotel h on h.id = i.hotel_id
  cross join lateral (select p_given -> (i.ordinality::integer - 1) -> 'requirementIds') named (ids)
  cross join house.bookable_members(p_group) m
  join house.night n on n.requirement_id = m.id and n.day_number = i.day_number + (p_group.start_date - m.start_date)
  where n.room_count > 0 and case when jsonb_typeof(named.ids) = 'array'
    then named.ids @> to_jsonb(m.id) or named.ids ? m.id::text else n.city = h.city end
$$;

-- Each item is a submit's, with no `roomCount` and no sync flags, and optionally with `requirementIds`.
create or replace function house.plan_group(p_actor_id bigint, p_group_id bigint, p_items jsonb) returns jsonb
language plpgsql volatile as $$
declare
  v_items house.item[];
  v_group house.tour_group;
  v_share record;
  v_item house.item;
  v_own_items house.item[];
  v_applied record;
  v_released_ids bigint[];
  v_taken stock.demand[];
  v_order_count integer := 0;
  v_row_count integer := 0;
begin
  perform core.begin_command(p_actor_id, 'house.plan_group');
  perform core.list_length(p_items, 'items', 100);
  v_items := house.parse_items(to_jsonb(array(
    select item || '{"roomCount": 1, "syncProtocolPrice": false, "syncSettlementPrice": false, "syncSettleType": false}'
    from jsonb_array_elements(p_items) item)));
  perform core.in_range(day_number, 'items[' || ordinality - 1 || '].dayNumber', 1, 366)
  from unnest(v_items) with ordinality;
  v_group := house.owned_group(p_actor_id, p_group_id);

  perform house.check_named_member(p_actor_id, v_group, (id #>> '{}')::bigint)
  from (select distinct jsonb_path_query(p_items, '$[*].requirementIds[*] ? (@ != null)')) named (id);
  -- Reading the terms refuses an unknown room type, which would otherwise pass for an item that nobody needs.
  perform max(settle_type) from house.terms_of(v_items, v_group.start_date);
  perform core.fail('GROUP_ITEM_UNUSED', i.day_number::text, h.city)
  from unnest(v_items) with ordinality i join stock.hotel h on h.id = i.hotel_id
  where i.ordinality not in (select item_number from house.share_out(v_group, v_items, p_items));

  for v_share in
    select requirement_id, array_agg(item_number order by item_number) as item_numbers,
      array_agg(day_number order by item_number) as days, array_agg(room_count order by item_number) as counts
    from house.share_out(v_group, v_items, p_items) group by requirement_id order by requirement_id
  loop
    v_own_items := '{}';
    for i in 1 .. cardinality(v_share.item_numbers) loop
      v_item := v_items[v_share.item_numbers[i]];
      v_item.day_number := v_share.days[i];
      v_item.room_count := v_share.counts[i];
      v_own_items := v_own_items || v_item;
    end loop;
    v_applied := house.apply_plan(p_actor_id, house.existing_requirement(v_share.requirement_id), v_own_items);
    perform core.record(p_actor_id, 'PLAN_GROUP', 'requirement', v_share.requirement_id, v_applied.o_detail);
    v_released_ids := v_released_ids || v_applied.o_released_ids;
    v_taken := v_taken || v_applied.o_taken;
    v_order_count := v_order_count + 1;
    v_row_count := v_row_count + cardinality(v_own_items);
  end loop;
  perform stock.move_holds('assignment', v_released_ids, v_taken);

  return jsonb_build_object('orderCount', v_order_count, 'rowCount', v_row_count, 'skippedOrderNos', array(
    select house.order_no(order_id) from house.members(v_group)
    where status in ('FINALIZED', 'REJECTED') or in_exception order by id));
end $$;
call house.expose_coordinator_write('house.plan_group',
  'Submit one plan for all of a group''s open orders, each with its own number of rooms.');

create or replace function house.ask_hotel_for_group(p_actor_id bigint, p_group_id bigint, p_hotel_id bigint)
returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.ask_hotel_for_group');
  perform core.required(p_hotel_id, 'hotelId');
  v_group := house.owned_group(p_actor_id, p_group_id);
  return house.ask(p_actor_id, v_group.departure_code, array(select id from house.bookable_members(v_group)),
    p_hotel_id);
end $$;
call house.expose_coordinator_write('house.ask_hotel_for_group', 'Ask a hotel about a whole group in one text.');

create or replace function house.confirm_group(
  p_actor_id bigint, p_group_id bigint, p_day_number integer = null, p_hotel_id bigint = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
  v_member record;
  v_confirmed record;
  v_released_ids bigint[];
  v_taken stock.demand[];
  v_confirmed_count integer := 0;
begin
  perform core.begin_command(p_actor_id, 'house.confirm_group');
  perform core.in_range(p_day_number, 'dayNumber', 1, 366);
  v_group := house.owned_group(p_actor_id, p_group_id);

  for v_member in
    select a.requirement_id, array_agg(a.id order by a.id) as kept_ids
    from house.rows_of(array(select id from house.bookable_members(v_group))) a
    where house.is_confirmable(a) and a.hotel_id = coalesce(p_hotel_id, a.hotel_id)
      and a.stay_date = coalesce(v_group.start_date + p_day_number - 1, a.stay_date)
    group by a.requirement_id order by a.requirement_id
  loop
    v_confirmed := house.confirm_rows(v_member.requirement_id, null, v_member.kept_ids);
    perform core.record(p_actor_id, 'CONFIRM_GROUP', 'requirement', v_member.requirement_id, v_confirmed.o_detail);
    v_released_ids := v_released_ids || v_confirmed.o_released_ids;
    v_taken := v_taken || v_confirmed.o_taken;
    v_confirmed_count := v_confirmed_count + cardinality(v_member.kept_ids);
  end loop;
  if v_confirmed_count = 0 then
    perform core.fail('GROUP_EMPTY', v_group.departure_code);
  end if;
  perform stock.move_holds('assignment', v_released_ids, v_taken);
  return jsonb_build_object('confirmedCount', v_confirmed_count);
end $$;
call house.expose_coordinator_write('house.confirm_group',
  'Confirm a group''s inquiries, or those of one day or hotel. Each order''s other inquiries for those nights go.');

create or replace function house.clear_group(p_actor_id bigint, p_group_id bigint) returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.clear_group');
  v_group := house.owned_group(p_actor_id, p_group_id);
  perform core.fail('FINALIZED') from house.members(v_group) where status = 'FINALIZED';
  return jsonb_build_object('clearedCount', house.remove_group_rows(p_actor_id, 'CLEAR_GROUP', v_group, null));
end $$;
call house.expose_coordinator_write('house.clear_group', 'Remove all of a group''s rows and return their stock.');

create or replace function house.finalize_group(p_actor_id bigint, p_group_id bigint) returns void
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.finalize_group');
  v_group := house.owned_group(p_actor_id, p_group_id);
  perform house.finalize_requirement(p_actor_id, m) from house.bookable_members(v_group) m order by m.id;
  if not found then
    perform core.fail('GROUP_EMPTY', v_group.departure_code);
  end if;
end $$;
call house.expose_coordinator_write('house.finalize_group', 'Finalize all of a group''s open orders, or none.');

create or replace function house.reopen_group(p_actor_id bigint, p_group_id bigint, p_reason text = null) returns void
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.reopen_group');
  perform core.text_up_to(p_reason, 'reason', 200);
  v_group := house.owned_group(p_actor_id, p_group_id);
  perform house.reopen_requirement(p_actor_id, id, p_reason) from house.members(v_group) where status = 'FINALIZED';
  if not found then
    perform core.fail('NOT_FINALIZED');
  end if;
end $$;
call house.expose_coordinator_write('house.reopen_group', 'Reopen all of a group''s finalized orders.');
