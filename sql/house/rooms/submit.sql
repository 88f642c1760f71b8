-- Submitting a plan for some days.

-- Lays a plan over the live rows of its days: ties each item to the row that it rewrites, and says which rows go.
-- `p_spared_ids` stay although the plan does not name them.
create or replace function house.overlay_plan(
  p_requirement_id bigint, inout p_items house.item[], p_spared_ids bigint[], out o_removed_ids bigint[]
)
language plpgsql volatile as $$
declare
  v_item house.item;
  v_replaced_days integer[];
begin
  select array_agg(a.id), array_agg(a.day_number) into o_removed_ids, v_replaced_days
  from (
    select day_number, array_agg(room_type_id) as room_type_ids, count(replace_reason) > 0 as has_reason
    from unnest(p_items) group by day_number
  ) planned
  join house.assignment a on a.requirement_id = p_requirement_id and a.day_number = planned.day_number
  where a.deleted_at is null and a.room_type_id <> all (planned.room_type_ids)
    and (not house.has_firm_rooms(a) or planned.has_reason) and a.id <> all (p_spared_ids);

  for i in 1 .. cardinality(p_items) loop
    v_item := p_items[i];
    select id into v_item.assignment_id from house.assignment
    where requirement_id = p_requirement_id and day_number = v_item.day_number
      and room_type_id = v_item.room_type_id and deleted_at is null;
    if array_position(v_replaced_days, v_item.day_number) is null then
      v_item.replace_reason := null;
    end if;
    p_items[i] := v_item;
  end loop;
end $$;

-- Makes the items the plan for their days. The caller holds the requirement, has checked who may, moves the
-- holds, and audits `o_detail`.
create or replace function house.apply_plan(
  p_actor_id bigint, p_requirement house.requirement, p_items house.item[], p_spared_ids bigint[] = '{}',
  out o_reply jsonb, out o_detail jsonb, out o_released_ids bigint[], out o_taken stock.demand[]
)
language plpgsql volatile as $$
declare
  v_item house.item;
  v_previous_day integer := 0;
  v_days_ascend boolean := true;
  v_has_reason boolean := false;
  v_overlay record;
  v_removed_ids bigint[];
  v_unplanned_top_ups bigint[];
  v_withdrawn record;
  v_placed record;
  v_row house.assignment;
  v_placed_ids bigint[];
  v_reply jsonb[];
begin
  foreach v_item in array p_items loop
    v_days_ascend := house.check_day(p_requirement, v_item.day_number) > v_previous_day and v_days_ascend;
    v_previous_day := v_item.day_number;
    v_has_reason := v_has_reason or v_item.replace_reason is not null;
  end loop;
  -- The usual plan has a row a night, in order, for a requirement with no rows yet. It needs neither query.
  if not v_days_ascend then
    perform core.fail('PLACEMENT_REPEATED', day_number::text) from unnest(p_items)
    group by day_number, hotel_id, room_type_id having count(*) > 1;
  end if;
  if v_has_reason or cardinality(house.live_row_ids(p_requirement.id)) > 0 then
    v_overlay := house.overlay_plan(p_requirement.id, p_items, p_spared_ids);
    p_items := v_overlay.p_items;
    v_removed_ids := v_overlay.o_removed_ids;
    v_unplanned_top_ups := array(
      select id from house.assignment
      where requirement_id = p_requirement.id and deleted_at is null and tops_up
        and day_number in (select day_number from unnest(p_items))
        and (day_number, room_type_id) not in (select day_number, room_type_id from unnest(p_items))
        and id <> all (p_spared_ids || v_removed_ids));
  end if;

  v_placed := house.place(p_actor_id, p_requirement, p_items, v_removed_ids);
  foreach v_row in array v_placed.o_rows loop
    v_placed_ids := array_append(v_placed_ids, v_row.id);
    v_reply := array_append(v_reply, jsonb_build_object('dayNumber', v_row.day_number, 'assignmentId', v_row.id,
      'arrange', house.arrange(v_row), 'deductInventory', v_row.deduct_inventory));
  end loop;
  if v_unplanned_top_ups <> '{}' then
    v_withdrawn := house.withdraw_top_ups(v_unplanned_top_ups);
    v_placed_ids := v_placed_ids || v_withdrawn.o_ids;
    v_placed.o_overwritten := v_placed.o_overwritten || v_withdrawn.o_overwritten;
    v_placed.o_released_ids := v_placed.o_released_ids || v_withdrawn.o_ids;
    v_placed.o_taken := v_placed.o_taken || v_withdrawn.o_taken;
  end if;
  -- Rows are never deleted, so their terms need a copy here only when they are overwritten.
  o_detail :=
    jsonb_build_object('placedIds', v_placed_ids, 'removedIds', v_removed_ids, 'overwritten', v_placed.o_overwritten);
  o_reply := jsonb_build_object('successCount', cardinality(v_reply), 'failCount', 0, 'items', v_reply);
  o_released_ids := v_placed.o_released_ids;
  o_taken := v_placed.o_taken;
end $$;

create or replace function house.submit(
  p_actor_id bigint, p_requirement_id bigint, p_items jsonb, p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
  v_items house.item[];
  v_applied record;
begin
  perform core.begin_command(p_actor_id, 'house.submit');
  v_items := house.parse_items(p_items);
  perform house.enter_repeat_window(core.required(p_requirement_id, 'requirementId'), 'SUBMIT', null);
  v_requirement := house.check_workable(p_actor_id, house.locked_requirement(p_requirement_id), p_books => true);
  if p_version is not null then
    perform house.check_rows_seen(array[v_requirement.order_id], p_version,
      house.deal_terms() || '{deductInventory,allotmentCount,protoPrice}',
      array(select house.night_of(v_requirement, day_number) from unnest(v_items)));
  end if;
  v_applied := house.apply_plan(p_actor_id, v_requirement, v_items);
  perform stock.move_holds('assignment', v_applied.o_released_ids, v_applied.o_taken);
  -- After any wait for stock, because this row starts the repeat window.
  perform core.record(p_actor_id, 'SUBMIT', 'requirement', p_requirement_id, v_applied.o_detail);
  return v_applied.o_reply;
end $$;
call house.expose_coordinator_write('house.submit',
  'Make the items the plan for the days that they name, and take their stock. All or nothing.');
