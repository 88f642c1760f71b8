-- Clearing removes live rows, confirmed ones too, and returns their stock. The owner stays.

-- Clears one day, or all of them if `p_day_number` is null.
create or replace function house.clear_rows(
  p_actor_id bigint, p_requirement_id bigint, p_day_number integer, p_version text
) returns jsonb
language plpgsql volatile as $$
declare
  v_requirement constant house.requirement :=
    house.check_workable(p_actor_id, house.locked_requirement(p_requirement_id), p_books => false);
  v_removed_ids bigint[];
begin
  -- A day beyond the last night has no rows, and clearing nothing is a success.
  if p_day_number < 1 then
    perform house.check_day(v_requirement, p_day_number);
  end if;
  if p_version is not null then
    perform house.check_rows_seen(array[v_requirement.order_id], p_version, house.deal_terms(),
      case when p_day_number is not null then array[house.night_of(v_requirement, p_day_number)] end);
  end if;

  v_removed_ids := house.live_row_ids(p_requirement_id, p_day_number);
  perform core.record(p_actor_id, case when p_day_number is null then 'CLEAR' else 'CLEAR_DAY' end, 'requirement',
      p_requirement_id, jsonb_build_object('dayNumber', p_day_number, 'removedIds', v_removed_ids)),
    house.remove_rows(v_removed_ids);
  return jsonb_build_object('clearedCount', cardinality(v_removed_ids));
end $$;

create or replace function house.clear(p_actor_id bigint, p_requirement_id bigint, p_version text = null) returns jsonb
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'house.clear');
  return house.clear_rows(p_actor_id, p_requirement_id, null, p_version);
end $$;
call house.expose_coordinator_write('house.clear', 'Remove all of a requirement''s rows and return their stock.');

create or replace function house.clear_day(
  p_actor_id bigint, p_requirement_id bigint, p_day_number integer, p_version text = null
) returns jsonb
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'house.clear_day');
  return house.clear_rows(p_actor_id, p_requirement_id, core.required(p_day_number, 'dayNumber'), p_version);
end $$;
call house.expose_coordinator_write('house.clear_day', 'Remove one day''s rows and return their stock.');
