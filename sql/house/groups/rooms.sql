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

create or replace function house.clear_group(p_actor_id bigint, p_group_id bigint, p_version text = null) returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.clear_group');
  v_group := house.owned_group(p_actor_id, p_group_id);
  perform core.fail('FINALIZED') from house.members(v_group) where status = 'FINALIZED';
  perform house.check_group_rows_seen(v_group, p_version);
  return jsonb_build_object('clearedCount',
    house.remove_group_rows(p_actor_id, 'CLEAR_GROUP', v_group, array(select id from house.group_rows(v_group))));
end $$;
call house.expose_coordinator_write('house.clear_group', 'Remove all of a group''s rows and return their stock.');

-- Finalize did not count these rows, so their going needs no reopening. One that waits to be moved stays.
create or replace function house.clear_left_over(p_actor_id bigint, p_group_id bigint, p_version text = null)
returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
  v_row_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'house.clear_left_over');
  v_group := house.owned_group(p_actor_id, p_group_id);
  v_row_ids := array(select id from house.group_rows(v_group) where day_number is null and house.moves_to(id) is null);
  perform house.check_group_rows_seen(v_group, p_version, '{}');
  -- A hotel's no to a move leaves rows over that the caller was not shown as such.
  perform house.check_rows_seen(house.versioned_orders(v_group), p_version, '{offer,rows}',
    p_row_ids => array(select assignment_id from house.amendment where earlier_id = any (v_row_ids)));
  return jsonb_build_object('clearedCount', house.remove_group_rows(p_actor_id, 'CLEAR_LEFT_OVER', v_group, v_row_ids));
end $$;
call house.expose_coordinator_write('house.clear_left_over',
  'Remove the read-only rows that a revise left on a group''s orders, and return their stock.');

create or replace function house.finalize_group(
  p_actor_id bigint, p_group_id bigint, p_accept_doubts boolean = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.finalize_group');
  v_group := house.owned_group(p_actor_id, p_group_id);
  if not exists (select from house.bookable_members(v_group)) then
    perform core.fail('GROUP_EMPTY', v_group.departure_code);
  end if;
  perform house.check_group_rows_seen(v_group, p_version);
  perform house.finalize_requirements(p_actor_id, array(select m from house.bookable_members(v_group) m),
    p_accept_doubts);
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
