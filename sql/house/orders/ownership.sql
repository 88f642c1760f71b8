-- Who owns a requirement: claim, transfer and release.

call core.define_setting('house.transfer_needs_reason', 'boolean', 'false',
  'Whether a coordinator must give a reason for a transfer. A super admin always must.');

create or replace function house.claim(p_actor_id bigint, p_requirement_id bigint) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.claim');
  v_requirement := house.locked_requirement(p_requirement_id);
  if v_requirement.id is null then
    perform core.fail('NOT_FOUND', 'requirementId', p_requirement_id::text);
  elsif v_requirement.status in ('VOIDED', 'REJECTED') then
    perform core.fail('REQUIREMENT_' || v_requirement.status);
  elsif v_requirement.status = 'CANCELLED' then
    perform core.fail('ORDER_CANCELLED');
  elsif v_requirement.departure_code is not null then
    perform core.fail('BELONGS_TO_GROUP', v_requirement.departure_code);
  elsif v_requirement.claimer_id is not null then
    perform core.fail('ALREADY_CLAIMED', core.display_name(v_requirement.claimer_id));
  end if;

  update house.requirement set status = 'PROCESSING', claimer_id = p_actor_id where id = p_requirement_id;
  perform core.record(p_actor_id, 'CLAIM', 'requirement', p_requirement_id);
end $$;
call house.expose_coordinator_write('house.claim', 'Take a requirement from the pool. One caller wins.');

create or replace function house.check_transfer_reason(p_by_admin boolean, p_reason text) returns void
language plpgsql volatile as $$
declare
  v_least_characters constant integer := 10;
begin
  if core.trimmed(p_reason) is null and (p_by_admin or core.setting('house.transfer_needs_reason')::boolean) then
    perform core.fail('TRANSFER_NEEDS_REASON');
  elsif p_by_admin and char_length(core.trimmed(p_reason)) < v_least_characters then
    perform core.fail('TRANSFER_REASON_SHORT', v_least_characters::text);
  end if;
end $$;

create or replace function house.check_recipient(p_user_id bigint) returns void
language plpgsql volatile as $$
begin
  perform from core.app_user where id = p_user_id and role = 'HOUSE_COORDINATOR' and disabled_at is null;
  if not found then
    perform core.fail('TRANSFER_BAD_RECIPIENT');
  end if;
end $$;

-- The checks that a requirement's transfer and a group's share, in their order.
create or replace function house.check_transfer(
  p_actor_id bigint, p_by_admin boolean, p_owner_id bigint, p_transfer_count integer, p_to_user_id bigint, p_reason text
) returns void
language plpgsql volatile as $$
declare
  v_most_transfers constant integer := 3;
begin
  if p_owner_id <> p_actor_id and not p_by_admin then
    perform core.fail('TRANSFER_NOT_OWNER', core.display_name(p_owner_id));
  end if;
  perform house.check_transfer_reason(p_by_admin, p_reason);
  perform house.check_recipient(p_to_user_id);
  if p_to_user_id = p_owner_id then
    perform core.fail('TRANSFER_TO_OWNER');
  elsif p_transfer_count >= v_most_transfers and not p_by_admin then
    perform core.fail('TRANSFER_LIMIT', v_most_transfers::text);
  end if;
end $$;

create or replace function house.transfer(
  p_actor_id bigint, p_requirement_id bigint, p_to_user_id bigint, p_reason text = null,
  p_skip_upper_limit boolean = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_by_admin constant boolean := core.begin_command(p_actor_id, 'house.transfer') = 'SUPER_ADMIN';
  v_requirement house.requirement;
begin
  perform core.required(p_to_user_id, 'toUserId'), core.text_up_to(p_reason, 'reason', 200);
  v_requirement := house.locked_requirement(p_requirement_id);
  if v_requirement.id is null or v_requirement.status not in ('PENDING', 'PROCESSING') then
    perform core.fail('TRANSFER_CLOSED');
  elsif v_requirement.status = 'PENDING' then
    perform core.fail('TRANSFER_UNCLAIMED');
  end if;
  perform house.check_transfer(p_actor_id, v_by_admin, v_requirement.claimer_id, v_requirement.transfer_count,
    p_to_user_id, p_reason);
  perform house.check_not_since(array[v_requirement.order_id], p_version, '{CLAIM,TRANSFER,HAND_OVER}', 'owner');

  update house.requirement set claimer_id = p_to_user_id, transfer_count = transfer_count + (not v_by_admin)::integer
  where id = p_requirement_id;
  perform core.record(p_actor_id, 'TRANSFER', 'requirement', p_requirement_id, jsonb_build_object(
    'fromUserId', v_requirement.claimer_id, 'toUserId', p_to_user_id, 'reason', core.trimmed(p_reason),
    'skipUpperLimit', coalesce(p_skip_upper_limit, false)));
end $$;
call house.expose_coordinator_write('house.transfer', 'Hand a requirement, with its rows, to another coordinator.');

create or replace function house.release(
  p_actor_id bigint, p_requirement_id bigint, p_reason text = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
  v_removed_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'house.release');
  perform core.text_up_to(p_reason, 'reason', 200);
  v_requirement := house.locked_requirement(p_requirement_id);
  if v_requirement.id is null then
    perform core.fail('NOT_FOUND', 'requirementId', p_requirement_id::text);
  elsif v_requirement.departure_code is not null then
    perform core.fail('BELONGS_TO_GROUP', v_requirement.departure_code);
  elsif v_requirement.status <> 'PROCESSING' or v_requirement.claimer_id <> p_actor_id then
    perform core.fail('RELEASE_NOT_OWNER');
  end if;
  perform core.fail('RELEASE_HAS_CONFIRMED') from house.assignment a
  where requirement_id = p_requirement_id and deleted_at is null and house.has_firm_rooms(a)
    and day_number is not null;
  perform house.check_rows_seen(array[v_requirement.order_id], p_version, '{rows}');

  v_removed_ids := house.live_row_ids(p_requirement_id);
  -- The rows go first, so that the tasks that this opens are the leaver's.
  perform house.remove_rows(v_removed_ids);
  update house.requirement set status = 'PENDING', claimer_id = null where id = p_requirement_id;
  perform core.record(p_actor_id, 'RELEASE', 'requirement', p_requirement_id,
    jsonb_build_object('reason', core.trimmed(p_reason), 'removedIds', v_removed_ids));
end $$;
call house.expose_coordinator_write('house.release',
  'Put a requirement back in the pool; its inquiries are removed and their stock returned.');

create or replace function house.list_coordinators(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'house.list_coordinators');
  return (
    select coalesce(jsonb_agg(jsonb_build_object('userId', id, 'displayName', display_name) order by id), '[]')
    from core.app_user where role = 'HOUSE_COORDINATOR' and disabled_at is null
  );
end $$;
call core.expose('house.list_coordinators', house.readers(), 'List the coordinators who can receive a transfer.');
