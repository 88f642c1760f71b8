-- The hotel's answer, recorded by the coordinator or given through the link. An answer moves no stock and no money:
-- what the hotel offers takes effect only when the coordinator confirms the row.

-- {"reply", "roomCount", "price", "confirmationNo", "heldUntil", "note", "stayDates", "roomTypeId"}
create or replace function house.check_answer(p_answer jsonb) returns void
language plpgsql volatile as $$
declare
  v_reply constant text :=
    core.one_of(core.required(p_answer ->> 'reply', 'reply'), 'reply', '{YES,FULL,PARTIAL,PRICE}');
begin
  if v_reply = 'PARTIAL' then
    perform core.in_range(core.required((p_answer ->> 'roomCount')::integer, 'roomCount'), 'roomCount', 1, 1000000);
  elsif v_reply = 'PRICE' then
    perform core.required(p_answer ->> 'price', 'price');
  end if;
  perform core.money((p_answer ->> 'price')::numeric, 'price'), house.optional_text(p_answer, '', 'confirmationNo', 64),
    house.optional_text(p_answer, '', 'note', 200);
  if p_answer ->> 'heldUntil' !~ '^20[0-9]{2}-' then
    perform core.fail('FIELD_NOT_INSTANT', 'heldUntil');
  elsif p_answer ->> 'stayDates' is not null and core.list_length(p_answer -> 'stayDates', 'stayDates', 366) = 0 then
    perform core.fail('FIELD_REQUIRED', 'stayDates');
  end if;
end $$;

-- What an answer means for each row that it is about. "Only N" is per night and room type, and goes to a group's
-- rows in turn.
create or replace function house.read_answer(p_inquiry house.inquiry, p_answer jsonb)
returns table (assignment_id bigint, reply text, offered_count integer, offered_price numeric)
language sql stable as $$
  select id,
    case when rooms = 0 then 'FULL' when rooms < room_count then 'PARTIAL' when price is not null then 'PRICE'
      else 'YES' end,
    case when rooms between 1 and room_count - 1 then rooms end,
    case when rooms > 0 then price end
  from (
    select id, room_count, nullif((p_answer ->> 'price')::numeric, settlement_price) as price,
      case p_answer ->> 'reply'
        when 'FULL' then 0
        when 'PARTIAL' then greatest(0, least(room_count, (p_answer ->> 'roomCount')::integer + room_count
          - sum(room_count) over (partition by stay_date, room_type_id order by status = 'INQUIRING', id)))::integer
        else room_count
      end as rooms
    from house.asked_rows(p_inquiry)
    where room_type_id = coalesce((p_answer ->> 'roomTypeId')::bigint, room_type_id)
      and (p_answer ->> 'stayDates' is null or p_answer -> 'stayDates' ? to_char(stay_date, 'YYYY-MM-DD'))
  ) answered
$$;

create or replace function house.lock_inquiry(p_inquiry house.inquiry) returns void
language sql volatile as $$
  select house.lock_orders(array(
    select r.order_id from house.assignment a join house.requirement r on r.id = a.requirement_id
    where a.id = any (p_inquiry.assignment_ids)))
$$;

-- The caller holds the inquiry's orders.
create or replace function house.apply_answer(
  p_actor_id bigint, p_op_type text, p_inquiry house.inquiry, p_answer jsonb
) returns void
language plpgsql volatile as $$
declare
  v_note constant text := core.trimmed(p_answer ->> 'note');
  v_row_ids bigint[];
begin
  perform core.fail('REPLY_ON_CONFIRMED', to_char(a.stay_date, 'YYYY-MM-DD'))
  from house.read_answer(p_inquiry, p_answer) given join house.assignment a on a.id = given.assignment_id
  where a.status = 'CONFIRMED' and given.reply <> 'YES';

  with answered as (
    update house.assignment a
    set reply = given.reply, offered_count = given.offered_count, offered_price = given.offered_price,
      reply_note = v_note,
      confirmation_no = coalesce(
        case when given.reply <> 'FULL' then core.trimmed(p_answer ->> 'confirmationNo') end, a.confirmation_no),
      held_until = case when given.reply <> 'FULL' and a.status = 'INQUIRING'
        then coalesce((p_answer ->> 'heldUntil')::timestamptz, a.held_until) end
    from house.read_answer(p_inquiry, p_answer) given where a.id = given.assignment_id
    returning a.id
  )
  select array_agg(id) into v_row_ids from answered;
  if v_row_ids is null then
    perform core.fail('NOTHING_TO_ANSWER');
  end if;

  update house.inquiry set last_refused_at = core.now() where id = p_inquiry.id and p_answer ->> 'reply' = 'FULL';
  perform core.record(p_actor_id, p_op_type, 'requirement', requirement_id, p_answer - 'note' || jsonb_build_object(
    'inquiryId', p_inquiry.id, 'hotelId', p_inquiry.hotel_id, 'answeredIds', array_agg(id order by id),
    'reason', v_note))
  from house.assignment where id = any (v_row_ids) group by requirement_id;
end $$;

-- A confirmation number may come late, so a finalized requirement takes an answer too.
create or replace function house.record_reply(p_actor_id bigint, p_inquiry_id bigint, p_answer jsonb) returns void
language plpgsql volatile as $$
declare
  v_inquiry house.inquiry;
begin
  perform core.begin_command(p_actor_id, 'house.record_reply');
  perform house.check_answer(p_answer);
  v_inquiry := house.existing_inquiry(p_inquiry_id);
  perform house.lock_inquiry(v_inquiry);
  -- An order may have left the group and changed hands since: the owner of any of them may speak for the hotel.
  perform house.check_workable(p_actor_id, r, p_books => false, p_even_finalized => true)
  from (
    select r from house.asked_rows(v_inquiry) a join house.requirement r on r.id = a.requirement_id
    order by r.claimer_id = p_actor_id desc limit 1
  ) owned;
  perform house.apply_answer(p_actor_id, 'RECORD_REPLY', v_inquiry, p_answer);
end $$;
call house.expose_coordinator_write('house.record_reply',
  'Record a hotel''s answer to an inquiry, or to a part of it.');

-- An unknown token, an expired link and a withdrawn request all look the same.
create or replace function house.inquiry_of_link(p_token text) returns house.inquiry
language plpgsql stable as $$
declare
  v_inquiry house.inquiry;
begin
  select i.* into v_inquiry from house.inquiry_token t join house.inquiry i on i.id = t.inquiry_id
  where t.token = p_token and i.link_expires_at > core.now();
  if not exists (select from house.asked_rows(v_inquiry)) then
    perform core.fail('INQUIRY_LAPSED');
  end if;
  return v_inquiry;
end $$;

create or replace function house.read_inquiry_link(p_token text) returns jsonb
language plpgsql stable as $$
declare
  v_inquiry constant house.inquiry := house.inquiry_of_link(p_token);
begin
  return house.request_json(v_inquiry);
end $$;

-- Each answer adds to the orders' history, so a link that is used without end expires early.
create or replace function house.answer_inquiry_link(p_token text, p_answer jsonb) returns jsonb
language plpgsql volatile as $$
declare
  v_most_answers constant integer := 100;
  v_inquiry house.inquiry;
begin
  perform core.begin_command(core.system_actor(), 'house.answer_inquiry_link');
  -- A stranger with no link never gets to wait for a lock.
  v_inquiry := house.inquiry_of_link(p_token);
  perform house.check_answer(p_answer);
  perform house.lock_inquiry(v_inquiry);
  v_inquiry := house.inquiry_of_link(p_token);
  perform house.apply_answer(core.system_actor(), 'HOTEL_REPLY', v_inquiry, p_answer);
  update house.inquiry
  set link_answer_count = link_answer_count + 1,
    link_expires_at = case when link_answer_count + 1 < v_most_answers then link_expires_at else core.now() end
  where id = v_inquiry.id;
  return house.request_json(v_inquiry);
end $$;
call core.expose('house.answer_inquiry_link', '{}', 'Answer the request that a hotel''s link is about.');
