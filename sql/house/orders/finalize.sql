-- The end of a requirement's work: finalize with the guest's voucher, reopen, or reject back to order entry.

create or replace function house.voucher_json(p_requirement house.requirement) returns jsonb
language sql stable as $$
  select jsonb_build_object('orderNo', house.order_no(p_requirement.order_id),
    'departureCode', p_requirement.departure_code, 'coordinatorName', core.display_name(p_requirement.claimer_id),
    'guests', array(select name from house.guest where order_id = p_requirement.order_id order by id),
    'unnamedCount', house.unnamed_count(p_requirement.order_id),
    'stays', house.stays_json(array(select a from house.rows_of(array[p_requirement.id]) a), false))
$$;

create or replace function house.check_ready(p_requirement house.requirement) returns void
language plpgsql volatile as $$
begin
  perform core.fail('NOT_READY', house.order_no(p_requirement.order_id),
    coalesce(string_agg(format('%s %s (%s/%s)', night, city, confirmed_count, room_count), ', ' order by day_number)
      filter (where short_count > 0), '-'),
    coalesce(string_agg(night, ', ' order by day_number)
      filter (where unpriced_count > 0 and confirmed_count - unpriced_count < room_count), '-'),
    coalesce(string_agg(night, ', ' order by day_number) filter (where inquiring_count + refused_count > 0), '-'))
  from house.progress(p_requirement.id, p_requirement.start_date),
    format('D%s %s', day_number, to_char(stay_date, 'YYYY-MM-DD')) night
  where not ready having count(*) > 0;
end $$;

-- The audit row keeps the doubts that were accepted.
create or replace function house.finalize_requirements(
  p_actor_id bigint, p_requirements house.requirement[], p_accept_doubts boolean
) returns void
language plpgsql volatile as $$
declare
  v_ids constant bigint[] := array(select id from unnest(p_requirements) order by id);
begin
  perform house.check_ready(r) from unnest(p_requirements) r order by r.id;
  if p_accept_doubts is not true then
    perform house.check_no_doubts(v_ids);
  end if;
  update house.requirement set status = 'FINALIZED' where id = any (v_ids);
  perform core.record(p_actor_id, 'FINALIZE', 'requirement', id,
    jsonb_build_object('acceptedDoubts', house.doubts_json(array[id])))
  from unnest(v_ids) id;
end $$;

create or replace function house.finalize(
  p_actor_id bigint, p_requirement_id bigint, p_accept_doubts boolean = null, p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.finalize');
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => true);
  perform house.check_rows_seen(array[v_requirement.order_id], p_version, house.deal_terms());
  perform house.finalize_requirements(p_actor_id, array[v_requirement], p_accept_doubts);
  return house.voucher_json(v_requirement);
end $$;
call house.expose_coordinator_write('house.finalize',
  'Finish a requirement that is confirmed and priced, with no doubt left unaccepted. Returns the guest''s voucher.');

create or replace function house.reopen_requirement(p_actor_id bigint, p_requirement_id bigint, p_reason text)
returns void
language plpgsql volatile as $$
begin
  update house.requirement set status = house.open_status(claimer_id, departure_code) where id = p_requirement_id;
  perform core.record(p_actor_id, 'REOPEN', 'requirement', p_requirement_id,
    jsonb_build_object('reason', core.trimmed(p_reason)));
end $$;

create or replace function house.reopen(p_actor_id bigint, p_requirement_id bigint, p_reason text = null) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.reopen');
  perform core.text_up_to(p_reason, 'reason', 200);
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => false, p_even_finalized => true);
  if v_requirement.status <> 'FINALIZED' then
    perform core.fail('NOT_FINALIZED');
  end if;
  perform house.reopen_requirement(p_actor_id, p_requirement_id, p_reason);
end $$;
call house.expose_coordinator_write('house.reopen', 'Open a finalized requirement for changes again.');

create or replace function house.reject(p_actor_id bigint, p_requirement_id bigint, p_reason text) returns void
language plpgsql volatile as $$
declare
  v_reason text;
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.reject');
  v_reason := core.required_text(p_reason, 'reason', 200);
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => true);
  if cardinality(house.live_row_ids(p_requirement_id)) > 0 then
    perform core.fail('REJECT_HAS_ROWS');
  end if;

  update house.requirement set status = 'REJECTED', reject_reason = v_reason where id = p_requirement_id;
  perform core.record(p_actor_id, 'REJECT', 'requirement', p_requirement_id, jsonb_build_object('reason', v_reason));
end $$;
call house.expose_coordinator_write('house.reject',
  'Send a requirement with no rows back to order entry. Once revised, it returns to its owner.');

create or replace function house.read_voucher(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_requirement house.requirement;
begin
  perform core.authorize(p_actor_id, 'house.read_voucher');
  v_requirement := house.existing_requirement(p_requirement_id);
  if v_requirement.status <> 'FINALIZED' then
    perform core.fail(case v_requirement.status when 'VOIDED' then 'REQUIREMENT_VOIDED' else 'NOT_FINALIZED' end);
  end if;
  return house.voucher_json(v_requirement);
end $$;
call core.expose('house.read_voucher', house.readers(), 'Read the guest''s voucher of a finalized requirement.');
