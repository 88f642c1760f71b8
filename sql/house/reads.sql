-- Reading a requirement. No read takes a lock.

create or replace function house.requirement_json(p_requirement house.requirement) returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
  return (
    select jsonb_build_object(
      'requirementId', p_requirement.id, 'status', p_requirement.status, 'startDate', p_requirement.start_date,
      'claimerId', p_requirement.claimer_id,
      'claimerName', (select display_name from core.app_user where id = p_requirement.claimer_id),
      'transferCount', p_requirement.transfer_count, 'rejectReason', p_requirement.reject_reason,
      'orderId', o.id, 'orderNo', o.order_no, 'orderStatus', o.status, 'exceptionReason', o.exception_reason,
      'departureCode', o.departure_code, 'groupId', (house.group_of(o.departure_code)).id,
      'guestCount', o.guest_count, 'remark', o.remark,
      'leadGuest', (select (array_agg(name order by id))[1] from house.guest where order_id = o.id),
      'nights', array(
        select jsonb_build_object('dayNumber', day_number, 'stayDate', stay_date, 'city', city, 'roomCount', room_count,
          'confirmedCount', confirmed_count, 'inquiringCount', inquiring_count, 'unpricedCount', unpriced_count,
          'ready', ready, 'arrange', house.arrange_night(confirmed_count, inquiring_count, refused_count))
        from house.progress(p_requirement.id, p_requirement.start_date) order by day_number))
    from house.tour_order o where o.id = p_requirement.order_id
  );
end $$;

create or replace function house.read_requirement(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_role constant text := core.authorize(p_actor_id, 'house.read_requirement');
  v_requirement constant house.requirement := house.existing_requirement(p_requirement_id);
  v_now constant timestamptz := core.now();
begin
  return house.requirement_json(v_requirement) || jsonb_build_object(
    'currentRequirementId', (
      select id from house.requirement where order_id = v_requirement.order_id and status <> 'VOIDED'),
    'groupStatus', (house.group_of(v_requirement.departure_code)).status,
    'totalCost', (
      select coalesce(sum(room_count * settlement_price), 0) from house.assignment
      where requirement_id = p_requirement_id and deleted_at is null and status = 'CONFIRMED'
        and day_number is not null),
    'openTaskCount', (select count(*) from house.task where order_id = v_requirement.order_id and closed_at is null),
    'guests', array(
      select jsonb_build_object('name', name, 'phone', house.masked(phone, v_role)) from house.guest
      where order_id = v_requirement.order_id order by id),
    'assignments', array(
      select house.terms_json(a) || jsonb_build_object('arrange', house.arrange(a), 'status', a.status,
        'readOnly', a.day_number is null, 'hotelName', h.name, 'roomTypeName', t.name, 'inquiryId', a.inquiry_id,
        'askedAt', i.asked_at, 'overdue', (a.status = 'INQUIRING' and a.reply is null and i.due_at < v_now) is true,
        'reply', a.reply, 'offeredCount', a.offered_count, 'offeredPrice', a.offered_price,
        'confirmationNo', a.confirmation_no, 'heldUntil', a.held_until, 'replyNote', a.reply_note)
      from house.assignment a
      join stock.hotel h on h.id = a.hotel_id
      join stock.room_type t on t.id = a.room_type_id
      left join house.inquiry i on i.id = a.inquiry_id
      where a.requirement_id = p_requirement_id and a.deleted_at is null
      order by a.stay_date, a.id));
end $$;
call core.expose('house.read_requirement', house.readers(), 'Read a requirement with its nights and its live rows.');
