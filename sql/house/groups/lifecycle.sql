-- A group (团期) is the orders of one departure code. It is formed, claimed and transferred whole.
-- Its commands lock the departure, then its orders' requirements; a single order's never go back up.

create or replace function house.existing_group(p_group_id bigint) returns house.tour_group
language plpgsql stable as $$
declare
  v_group house.tour_group;
begin
  select * into v_group from house.tour_group where id = p_group_id;
  if not found then
    perform core.fail('NOT_FOUND', 'groupId', p_group_id::text);
  end if;
  return v_group;
end $$;

-- The current requirements of a group's orders, cancelled ones too. A disbanded group has none.
create or replace function house.members(p_group house.tour_group) returns setof house.requirement
language sql stable as $$
  select * from house.requirement
  where departure_code = p_group.departure_code and status <> 'VOIDED' and p_group.status <> 'DISBANDED'
$$;

-- The group as it is once it and all its members are locked.
create or replace function house.locked_group(p_group_id bigint) returns house.tour_group
language plpgsql volatile as $$
declare
  v_group house.tour_group := house.existing_group(p_group_id);
begin
  perform house.lock_departure(v_group.departure_code);
  v_group := house.existing_group(p_group_id);
  if v_group.status = 'DISBANDED' then
    perform core.fail('GROUP_DISBANDED');
  end if;
  perform house.lock_orders(array(select order_id from house.members(v_group)));
  return v_group;
end $$;

-- One audit row for the group, and one in the history of each order.
create or replace function house.record_for_group(
  p_actor_id bigint, p_op_type text, p_group house.tour_group, p_detail jsonb = '{}'
) returns void
language plpgsql volatile as $$
begin
  perform core.record(p_actor_id, p_op_type, 'group', p_group.id, p_detail);
  perform core.record(p_actor_id, p_op_type, 'requirement', id, p_detail || jsonb_build_object('groupId', p_group.id))
  from house.members(p_group);
end $$;

create or replace function house.set_group_owner(p_group house.tour_group, p_owner_id bigint) returns void
language plpgsql volatile as $$
begin
  update house.tour_group set claimer_id = p_owner_id where id = p_group.id;
  update house.requirement set claimer_id = p_owner_id where id = any (array(select id from house.members(p_group)));
end $$;

create or replace function house.create_group(
  p_actor_id bigint, p_departure_code text, p_start_date date, p_name text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.create_group');
  perform core.required_text(p_departure_code, 'departureCode', 64);
  v_group.start_date := core.plausible_date(core.required(p_start_date, 'startDate'), 'startDate');
  v_group.name := core.trimmed(core.text_up_to(p_name, 'name', 100));
  v_group.departure_code := house.departure_code(p_departure_code);

  insert into house.tour_group (departure_code, name, start_date, created_at)
  values (v_group.departure_code, v_group.name, v_group.start_date, core.now())
  on conflict do nothing
  returning id into v_group.id;
  if not found then
    perform core.fail('GROUP_EXISTS', v_group.departure_code);
  end if;
  perform core.record(p_actor_id, 'CREATE_GROUP', 'group', v_group.id,
    jsonb_build_object('departureCode', v_group.departure_code));
  return jsonb_build_object('groupId', v_group.id);
end $$;
call core.expose('house.create_group', '{ORDER_ENTRY}',
  'Create the group of a departure. Orders with its code belong to it.');

create or replace function house.form_group(p_actor_id bigint, p_group_id bigint) returns void
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.form_group');
  v_group := house.locked_group(p_group_id);
  if v_group.status = 'FORMED' then
    perform core.fail('GROUP_FORMED', v_group.departure_code);
  elsif not exists (select from house.members(v_group) where status <> 'CANCELLED') then
    perform core.fail('GROUP_EMPTY', v_group.departure_code);
  end if;
  update house.tour_group set status = 'FORMED' where id = p_group_id;
  perform house.record_for_group(p_actor_id, 'FORM_GROUP', v_group);
end $$;
call core.expose('house.form_group', '{ORDER_ENTRY}', 'Say that a group will travel, so that it can be claimed.');

create or replace function house.claim_group(p_actor_id bigint, p_group_id bigint) returns void
language plpgsql volatile as $$
declare
  v_group house.tour_group;
begin
  perform core.begin_command(p_actor_id, 'house.claim_group');
  v_group := house.locked_group(p_group_id);
  perform house.check_formed(v_group.departure_code);
  if v_group.claimer_id is not null then
    perform core.fail('ALREADY_CLAIMED', core.display_name(v_group.claimer_id));
  end if;
  perform house.set_group_owner(v_group, p_actor_id);
  perform house.record_for_group(p_actor_id, 'CLAIM_GROUP', v_group);
end $$;
call house.expose_coordinator_write('house.claim_group', 'Take a formed group, with all its orders. One caller wins.');

create or replace function house.transfer_group(
  p_actor_id bigint, p_group_id bigint, p_to_user_id bigint, p_reason text = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_by_admin constant boolean := core.begin_command(p_actor_id, 'house.transfer_group') = 'SUPER_ADMIN';
  v_group house.tour_group;
begin
  perform core.required(p_to_user_id, 'toUserId'), core.text_up_to(p_reason, 'reason', 200);
  v_group := house.locked_group(p_group_id);
  if v_group.claimer_id is null then
    perform core.fail('TRANSFER_UNCLAIMED');
  end if;
  perform house.check_transfer(p_actor_id, v_by_admin, v_group.claimer_id, v_group.transfer_count, p_to_user_id,
    p_reason);
  perform house.check_not_since(house.versioned_orders(v_group), p_version, '{TRANSFER_GROUP,HAND_OVER}', 'owner');

  perform house.set_group_owner(v_group, p_to_user_id);
  update house.tour_group set transfer_count = transfer_count + (not v_by_admin)::integer where id = p_group_id;
  perform house.record_for_group(p_actor_id, 'TRANSFER_GROUP', v_group,
    jsonb_build_object('fromUserId', v_group.claimer_id, 'toUserId', p_to_user_id, 'reason', core.trimmed(p_reason)));
end $$;
call house.expose_coordinator_write('house.transfer_group',
  'Hand a group, with all its orders, to another coordinator.');
