-- The driver's answer: by the link in the notice, or by a call that the manager records.

call core.define_setting('fleet.company_name', 'text', '', 'The company that the driver''s page names.');
call core.define_setting('fleet.contact_phone', 'text', '', 'The number that the driver''s page gives to ring.');

-- Whom a driver is dealing with.
create or replace function fleet.company_json() returns jsonb
language sql stable as $$
  select jsonb_build_object('companyName', core.trimmed(core.setting('fleet.company_name')),
    'contactPhone', core.trimmed(core.setting('fleet.contact_phone')))
$$;

create or replace function fleet.answer(p_value text) returns text
language sql volatile as $$
  select core.one_of(p_value, 'answer', '{ACCEPTED,DECLINED}')
$$;

create or replace function fleet.record_call(
  p_actor_id bigint, p_group_id bigint, p_generation bigint, p_answer text = null, p_note text = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_note text;
  v_group fleet.assignment_group;
begin
  perform core.begin_command(p_actor_id, 'fleet.record_call');
  perform core.required(p_generation, 'notificationGeneration'), fleet.answer(p_answer);
  v_note := core.trimmed(core.text_up_to(p_note, 'note', 200));
  v_group := fleet.locked_group(p_group_id);
  perform fleet.check_generation(v_group, p_generation);
  perform fleet.check_version(v_group, p_version);
  if v_group.status <> 'HOLDING' then
    perform core.fail(case v_group.status when 'EXPIRED' then 'HOLD_EXPIRED' else 'HOLD_ANSWERED' end);
  end if;

  update fleet.hold_notification set phoned_at = core.now()
  where assignment_group_id = p_group_id and generation = p_generation;
  -- Even without an answer the driver has been told, and the notice would tell them twice.
  perform fleet.conclude(p_group_id, coalesce(p_answer, 'HOLDING'), v_note);
  perform core.record(p_actor_id, 'PHONE_DRIVER', 'assignment_group', p_group_id,
    jsonb_build_object('generation', p_generation, 'outcome', p_answer, 'note', v_note)
      || fleet.answer_changes(p_answer));
end $$;
call core.expose('fleet.record_call', fleet.managers(),
  'Record that the driver was told by phone, with their answer if they gave one. An unsent notice is withdrawn.');

-- A link lasts as long as its generation, and no longer than the trip.
create or replace function fleet.group_of_link(p_token text) returns fleet.assignment_group
language plpgsql stable as $$
declare
  v_notice fleet.hold_notification;
  v_group fleet.assignment_group;
begin
  select * into v_notice from fleet.hold_notification where token_digest = fleet.token_digest(p_token);
  if not found then
    perform core.fail('NO_SUCH_DRIVER_LINK');
  end if;
  v_group := fleet.find_group(v_notice.assignment_group_id);
  if v_group.generation <> v_notice.generation or fleet.status_now(v_group) in ('EXPIRED', 'CANCELLED')
    or v_group.last_day < core.today()
  then
    perform core.fail('DRIVER_LINK_LAPSED');
  end if;
  return v_group;
end $$;

-- Anyone with the link reads this, so it names no guest.
create or replace function fleet.read_link(p_token text) returns jsonb
language sql stable as $$
  select fleet.company_json() || jsonb_build_object('assignmentStatus', g.status, 'driverName', h.driver,
    'plate', h.plate, 'seats', h.seats, 'from', g.first_day, 'to', g.last_day, 'expiresAt', g.expires_at,
    'contactName', (
      select core.display_name(actor_id) from core.audit
      where subject_id = g.id and subject_kind = 'assignment_group'
        and op_type in ('HOLD_DRIVER', 'REASSIGN_DRIVER', 'CHANGE_HOLD_DATES')
      order by id desc limit 1),
    'orderNo', h.order_no, 'departureCode', o.departure_code, 'guestCount', o.guest_count,
    'orderChanged', h.order_cancelled or h.order_moved,
    'nights', array(
      select jsonb_build_object('stayDate', r.start_date + n.day_number - 1, 'city', n.city)
      from house.requirement r join house.night n on n.requirement_id = r.id
      where r.order_id = g.order_id and r.status not in ('VOIDED', 'CANCELLED') and n.city <> ''
        and r.start_date + n.day_number - 1 between g.first_day and g.last_day
      order by n.day_number))
  from fleet.group_of_link(p_token) g
  join fleet.current_hold h on h.id = g.id
  left join house.tour_order o on o.id = g.order_id
$$;

-- The driver has no account, so the system acts. The same answer again changes nothing.
create or replace function fleet.answer_link(p_token text, p_answer text, p_note text = null) returns jsonb
language plpgsql volatile as $$
declare
  v_note text;
  v_group fleet.assignment_group;
begin
  perform core.begin_command(core.system_actor(), 'fleet.answer_link');
  perform fleet.answer(core.required(p_answer, 'answer'));
  v_note := core.trimmed(core.text_up_to(p_note, 'note', 200));
  -- A stranger with no link never gets to wait for the lock.
  perform fleet.group_of_link(p_token);
  perform fleet.lock_holds();
  v_group := fleet.group_of_link(p_token);

  if v_group.status = 'HOLDING' then
    perform fleet.conclude(v_group.id, p_answer, v_note);
    perform core.record(core.system_actor(), 'ANSWER_HOLD', 'assignment_group', v_group.id,
      jsonb_build_object('generation', v_group.generation, 'outcome', p_answer, 'note', v_note)
        || fleet.answer_changes(p_answer));
  elsif v_group.status <> p_answer then
    perform core.fail('HOLD_ANSWERED');
  end if;
  return fleet.read_link(p_token);
end $$;
call core.expose('fleet.answer_link', '{}', 'Accept or decline the trip that a link is about.');
