-- Confirming rows, which accepts what the hotel offered for them: fewer rooms, or another price.

-- Confirms the kept rows, and removes the others that are named; of a top-up, only the added rooms.
-- A cut to the hotel's offer gives up the rooms on request before those that take our stock.
-- The caller moves the holds, as after house.place, and audits `o_detail`.
create or replace function house.confirm_rows(
  p_requirement_id bigint, p_day_number integer, p_kept_ids bigint[], p_removed_ids bigint[],
  out o_detail jsonb, out o_released_ids bigint[], out o_taken stock.demand[]
)
language plpgsql volatile as $$
declare
  v_overwritten jsonb[];
  v_cut_ids bigint[];
  v_withdrawn record;
  v_moved_ids bigint[];
begin
  select array_agg(house.terms_json(a)) filter (where num_nonnulls(offered_count, offered_price) > 0),
    array_agg(id) filter (where offered_count is not null and deduct_inventory),
    array_agg((id, room_type_id, stay_date, least(offered_count, house.allotment_count(a)))::stock.demand)
      filter (where offered_count is not null and deduct_inventory)
  into v_overwritten, v_cut_ids, o_taken
  from house.assignment a where id = any (p_kept_ids);

  update house.assignment
  set status = 'CONFIRMED', room_count = coalesce(offered_count, room_count),
    partial_allotment = house.partial_allotment(partial_allotment, coalesce(offered_count, room_count)),
    settlement_price = coalesce(offered_price, settlement_price), offered_count = null, offered_price = null,
    reply = case when reply is not null then 'YES' end, offered_by_link = false, repriced = false,
    held_until = null, earlier_count = null, earlier_confirmed_count = null, earlier_price = null,
    tops_up = false, earlier_allotment = null
  where id = any (p_kept_ids);
  perform house.keep_rebooked(p_requirement_id);
  v_moved_ids := house.finish_moves(p_kept_ids);
  o_released_ids := p_removed_ids || v_moved_ids || v_cut_ids;
  v_withdrawn := house.withdraw_top_ups(p_removed_ids);
  if v_withdrawn.o_ids is not null then
    p_removed_ids := array(select id from unnest(p_removed_ids) id where id <> all (v_withdrawn.o_ids));
    o_taken := o_taken || v_withdrawn.o_taken;
  end if;
  p_removed_ids := p_removed_ids || v_moved_ids;
  perform house.mark_removed(p_removed_ids);

  o_detail := jsonb_build_object(
    'dayNumber', p_day_number, 'confirmedIds', p_kept_ids, 'removedIds', p_removed_ids,
    'placedIds', coalesce(v_withdrawn.o_ids, '{}'), 'overwritten', v_overwritten || v_withdrawn.o_overwritten);
end $$;

create or replace function house.is_confirmable(p_row house.assignment) returns boolean
language sql immutable as $$
  select p_row.status = 'INQUIRING' and p_row.reply is distinct from 'FULL'
$$;

create or replace function house.confirm_day(
  p_actor_id bigint, p_requirement_id bigint, p_day_number integer, p_keep_assignment_ids bigint[] = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
  v_inquiring_ids bigint[];
  v_confirmable_ids bigint[];
  v_any_asked boolean;
  v_kept_ids bigint[];
  v_confirmed record;
begin
  perform core.begin_command(p_actor_id, 'house.confirm_day');
  perform core.required(p_day_number, 'dayNumber'),
    core.list_length(to_jsonb(coalesce(p_keep_assignment_ids, '{}')), 'keepAssignmentIds', 1000);
  perform house.enter_repeat_window(core.required(p_requirement_id, 'requirementId'), 'CONFIRM_DAY', p_day_number);
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => true);
  perform house.check_day(v_requirement, p_day_number);

  select array_agg(id), array_agg(id) filter (where house.is_confirmable(a)), bool_or(inquiry_id is not null)
  into v_inquiring_ids, v_confirmable_ids, v_any_asked from house.assignment a
  where requirement_id = p_requirement_id and day_number = p_day_number and deleted_at is null and status = 'INQUIRING';
  v_kept_ids := coalesce(nullif(p_keep_assignment_ids, '{}'), v_confirmable_ids);
  if v_any_asked or p_version is not null then
    perform house.check_offers_seen(array[v_requirement.order_id], p_version,
      array(select id from unnest(v_kept_ids) id where id = any (v_confirmable_ids)));
    perform house.check_rows_seen(array[v_requirement.order_id], p_version, house.deal_terms(),
      array[house.night_of(v_requirement, p_day_number)]);
  end if;
  if v_confirmable_ids is null then
    perform core.fail('NOTHING_TO_CONFIRM', p_day_number::text);
  end if;
  perform core.fail('KEEP_NOT_INQUIRING', p_day_number::text, id::text) from unnest(v_kept_ids) id
  where array_position(v_confirmable_ids, id) is null;

  v_confirmed := house.confirm_rows(p_requirement_id, p_day_number, v_kept_ids,
    array(select id from unnest(v_inquiring_ids) id where id <> all (v_kept_ids)));
  perform stock.move_holds('assignment', v_confirmed.o_released_ids, v_confirmed.o_taken);
  perform core.record(p_actor_id, 'CONFIRM_DAY', 'requirement', p_requirement_id, v_confirmed.o_detail);
end $$;
call house.expose_coordinator_write('house.confirm_day',
  'Confirm a day''s inquiries, or only those named; the others are removed and their stock returned.');
