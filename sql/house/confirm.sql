create or replace function house.confirm_day(
  p_actor_id bigint, p_requirement_id bigint, p_day_number integer, p_keep_assignment_ids bigint[] = null
) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
  v_inquiring_ids bigint[];
  v_kept_ids bigint[];
  v_removed_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'house.confirm_day');
  perform core.required(p_day_number, 'dayNumber'),
    core.list_length(to_jsonb(coalesce(p_keep_assignment_ids, '{}')), 'keepAssignmentIds', 1000);
  perform house.enter_repeat_window(core.required(p_requirement_id, 'requirementId'), 'CONFIRM_DAY', p_day_number);
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => true);
  perform house.check_day(v_requirement, p_day_number);

  select array_agg(id) into v_inquiring_ids from house.assignment
  where requirement_id = p_requirement_id and day_number = p_day_number and deleted_at is null and status = 'INQUIRING';
  if v_inquiring_ids is null then
    perform core.fail('NOTHING_TO_CONFIRM', p_day_number::text);
  end if;
  v_kept_ids := coalesce(nullif(p_keep_assignment_ids, '{}'), v_inquiring_ids);
  perform core.fail('KEEP_NOT_INQUIRING', p_day_number::text, id::text) from unnest(v_kept_ids) id
  where array_position(v_inquiring_ids, id) is null;

  update house.assignment set status = 'CONFIRMED' where id = any (v_kept_ids);
  v_removed_ids := array(select id from unnest(v_inquiring_ids) id where id <> all (v_kept_ids));
  perform house.remove_rows(v_removed_ids);
  perform core.record(p_actor_id, 'CONFIRM_DAY', 'requirement', p_requirement_id,
    jsonb_build_object('dayNumber', p_day_number, 'confirmedIds', v_kept_ids, 'removedIds', v_removed_ids));
end $$;
call house.expose_coordinator_write('house.confirm_day',
  'Confirm a day''s inquiries, or only those named; the others are removed and their stock returned.');
