-- The first half of the order path, and all of a quote: may this buyer have this stay, and at what price?
--
-- It reads only, and never raises for a request: a refusal is a value, so one bad request cannot fail its batch.
-- Requests are taken in order of their stay, so what depends on the stay alone is worked out once.

create or replace function sale.stay_fault(p_check_in date, p_check_out date, p_rooms integer, p_guests integer)
returns text[]
language sql immutable as $$
  select case
    when p_check_in is null then array['FIELD_REQUIRED', 'checkIn']
    when p_check_out is null then array['FIELD_REQUIRED', 'checkOut']
    when p_check_in not between '2000-01-01' and '2099-12-31' then array['FIELD_NOT_DATE', 'checkIn']
    when p_check_out not between '2000-01-01' and '2099-12-31' then array['FIELD_NOT_DATE', 'checkOut']
    when p_check_out <= p_check_in then array['SALE_NOT_AFTER', 'checkOut', 'checkIn']
    when p_check_out - p_check_in > sale.most_nights()
      then array['SALE_TOO_MANY_NIGHTS', 'checkOut', sale.most_nights()::text]
    when (p_rooms between 1 and 100) is not true then array['FIELD_OUT_OF_RANGE', 'rooms', '1', '100']
    -- Otherwise one room could use up the extras that are counted per guest.
    when (p_guests between 1 and 6 * p_rooms::bigint) is not true
      then array['FIELD_OUT_OF_RANGE', 'guests', '1', (6 * p_rooms::bigint)::text]
  end
$$;

create or replace function sale.request_fault(p_request sale.request) returns text[]
language sql immutable as $$
  select case
    when p_request.expected_total not between 0 and 9999999999.99 or min_scale(p_request.expected_total) > 2
      then array['FIELD_NOT_MONEY', 'expectedTotal']
    when char_length(p_request.remark) > 200 then array['FIELD_TOO_LONG', 'remark', '200']
    when char_length(p_request.payment_method) > 32 then array['FIELD_TOO_LONG', 'paymentMethod', '32']
    when char_length(p_request.device_id) > 100 then array['FIELD_TOO_LONG', 'deviceId', '100']
    when char_length(p_request.idempotency_key) > 255 then array['FIELD_TOO_LONG', 'Idempotency-Key', '255']
    when jsonb_array_length(p_request.signals -> 'path') > 500 then array['FIELD_TOO_MANY', 'signals.path', '500']
    when jsonb_array_length(p_request.signals -> 'clickIntervalsMs') > 200
      then array['FIELD_TOO_MANY', 'signals.clickIntervalsMs', '200']
    when jsonb_array_length(p_request.signals -> 'locations') > 10
      then array['FIELD_TOO_MANY', 'signals.locations', '10']
  end
$$;

-- Why nobody can buy this room type now; null if it is on offer.
create or replace function sale.room_closure(p_campaign sale.campaign, p_room_type_id bigint, p_now timestamptz)
returns text[]
language plpgsql stable as $$
begin
  return coalesce(sale.closure(p_campaign, p_now), case
    when outbox.unreviewed_restore() is not null then array['SALE_MAINTENANCE']
    when (p_room_type_id = any (p_campaign.room_type_ids)) is not true then array['SALE_ROOM_NOT_OFFERED']
    when (select sale.is_suspended(hotel_id) or sale.lacks_pms_code(t) from stock.room_type t where id = p_room_type_id)
      then array['SALE_HOTEL_SUSPENDED']
  end);
end $$;

create or replace function sale.stay_closure(p_campaign sale.campaign, p_check_in date, p_check_out date, p_today date)
returns text[]
language sql stable as $$
  select case when p_check_in < greatest(p_campaign.stay_from, p_today) or p_check_out > p_campaign.stay_to + 1
    then array['SALE_STAY_NOT_OFFERED', to_char(greatest(p_campaign.stay_from, p_today), 'YYYY-MM-DD'),
      to_char(p_campaign.stay_to, 'YYYY-MM-DD')] end
$$;

create or replace function sale.order_reply(p_order_no text, p_status text, p_total numeric) returns text
language sql stable as $$
  select json_build_object('orderNo', p_order_no, 'status', p_status, 'total', p_total)::text
$$;

-- What an order has been answered before: under its Idempotency-Key, or as the member's live order for that date.
create or replace function sale.recall(p_request sale.request, p_campaign_id bigint, p_room_type_id bigint)
returns sale.request
language plpgsql stable as $$
declare
  v_stored core.stored_reply;
  v_order record;
begin
  if p_request.idempotency_key is not null then
    select * into v_stored from core.stored_reply
    where user_id = -p_request.member_id and idempotency_key = p_request.idempotency_key
      and stored_at > core.now() - core.reply_lifetime();
    if v_stored.request_digest <> p_request.request_digest then
      p_request.refusal := array['IDEMPOTENCY_KEY_REUSED'];
      return p_request;
    elsif found then
      p_request.earlier_reply := v_stored.reply;
      return p_request;
    end if;
  end if;

  select order_no, status, total, cancel_reason,
    (room_type_id, channel_id, check_out, rooms, guests)
      = (p_room_type_id, p_request.channel_id, p_request.check_out, p_request.rooms, p_request.guests) as is_same
  into v_order from sale.room_order
  where member_id = p_request.member_id and check_in = p_request.check_in and campaign_id = p_campaign_id
    and status <> 'CANCELLED';
  if v_order.cancel_reason is not null then
    p_request.refusal := array['SALE_ORDER_ENDING', v_order.order_no];
  elsif v_order.is_same then
    p_request.earlier_reply := sale.order_reply(v_order.order_no, v_order.status, v_order.total);
  elsif found then
    p_request.refusal := array['SALE_OTHER_ORDER', v_order.order_no];
  end if;
  return p_request;
end $$;

-- Returns each request with its refusal, its earlier reply, or its price. Refusals come in this order: sign-in,
-- shape, another order, not open, size, sold out, eligibility, screening, price. A quote is never sold out.
create or replace function sale.judge(
  p_campaign sale.campaign, p_rules sale.rule_set, p_room_type_id bigint, p_requests sale.request[], p_ordering boolean
) returns setof sale.request
language plpgsql stable as $$
declare
  v_now constant timestamptz := core.now();
  v_today constant date := core.today();
  v_room_closure constant text[] := sale.room_closure(p_campaign, p_room_type_id, v_now);
  v_for_everyone constant boolean := p_campaign.status = 'FULL' and p_campaign.share_percent = 100;
  v_threshold constant integer := core.setting('sale.screening_threshold');
  -- Read out of their row once: they may be stored compressed.
  v_eligibility constant jsonpath := p_rules.eligibility_test;
  v_step_tests constant jsonpath[] := p_rules.step_tests;
  v_facts_used constant text[] := p_rules.facts_used;
  v_row record;
  v_request sale.request;
  v_stay_number bigint := 0;
  v_stay_fault text[];
  v_stay_closure text[];
  v_too_large text[];
  v_rooms_left integer;
  v_stay_facts jsonb;
  v_list_total numeric;
  v_order_no_prefix text;
  v_buyer_facts jsonb;
  v_applying text;
  v_priced text[];
  v_totals numeric[];
  v_lines jsonb[];
  v_place integer;
  v_result record;
begin
  for v_row in
    select r as request, sale.request_fault(r) as fault,
      (select m from sale.member m where m.id = r.member_id) as member,
      exists (select from core.ended_token where fingerprint = r.token_fingerprint) as signed_out,
      array(
        select status <> 'CANCELLED' from sale.room_order
        where member_id = r.member_id and check_in = r.check_in and campaign_id = p_campaign.id) as earlier_are_live,
      dense_rank() over (order by r.channel_id, r.check_in, r.check_out, r.rooms, r.guests) as stay_number
    from unnest(p_requests) r
  loop
    v_request := v_row.request;
    if v_row.stay_number <> v_stay_number then
      v_stay_number := v_row.stay_number;
      v_stay_fault := sale.stay_fault(v_request.check_in, v_request.check_out, v_request.rooms, v_request.guests);
      v_stay_closure := coalesce(v_room_closure,
        sale.stay_closure(p_campaign, v_request.check_in, v_request.check_out, v_today),
        case when v_request.channel_id <> all (p_campaign.channel_ids) then array['SALE_NOT_FOR_YOU_YET'] end);
      if v_stay_fault is null and v_stay_closure is null then
        v_too_large := sale.size_refusal(p_campaign, v_request.check_out - v_request.check_in, v_request.rooms);
        v_rooms_left := sale.rooms_left(p_campaign.id, p_room_type_id, v_request.channel_id, v_request.check_in,
          v_request.check_out, v_request.rooms, v_request.guests);
        v_list_total := sale.list_total(p_room_type_id, v_request.check_in, v_request.check_out, v_request.rooms);
      end if;
      v_stay_facts := null;
    end if;

    <<judging>>
    begin
      if ((v_row.member).token_version = v_request.token_version) is not true or v_row.signed_out then
        v_request.refusal := array['NOT_SIGNED_IN'];
        exit judging;
      elsif v_stay_fault is not null or v_row.fault is not null then
        v_request.refusal := coalesce(v_stay_fault, v_row.fault);
        exit judging;
      elsif p_ordering and (true = any (v_row.earlier_are_live) or v_request.idempotency_key is not null) then
        v_request := sale.recall(v_request, p_campaign.id, p_room_type_id);
        exit judging when v_request.refusal is not null or v_request.earlier_reply is not null;
      end if;

      v_request.refusal := case
        when v_stay_closure is not null then v_stay_closure
        when not v_for_everyone and not sale.in_audience(p_campaign, v_row.member, v_request.channel_id)
          then array['SALE_NOT_FOR_YOU_YET']
        when v_too_large is not null then v_too_large
        when v_list_total is null then array['SALE_NO_LIST_PRICE']
        when p_ordering and v_rooms_left < v_request.rooms then array['SALE_SOLD_OUT']
      end;
      exit judging when v_request.refusal is not null;

      if v_stay_facts is null then
        v_stay_facts := sale.stay_facts(p_room_type_id, v_request.channel_id, v_request.check_in, v_request.check_out,
          v_request.rooms, v_request.guests);
        v_order_no_prefix := 'S' || p_campaign.id || to_char(v_request.check_in, '-YYMMDD-');
        v_priced := '{}';
      end if;
      v_buyer_facts :=
        sale.buyer_facts(v_row.member, v_request.payment_method, v_request.device_id, v_facts_used, v_now);
      if not sale.holds(v_eligibility, v_buyer_facts, v_stay_facts) then
        v_request.refusal := sale.first_failure(p_rules, v_buyer_facts, v_stay_facts);
        exit judging;
      end if;

      if p_ordering and p_campaign.screening <> 'OFF' and v_request.waiter_id is null then
        v_request.score := sale.haste_score(v_request.quoted_at, v_now);
        if v_request.signals is not null then
          v_result := sale.screen(v_request.signals, v_request.score);
          v_request.score := v_result.o_score;
          v_request.fingerprint := v_result.o_fingerprint;
          v_request.signals := null;
        end if;
        if p_campaign.screening = 'ENFORCE' and not (v_row.member).is_trusted
          and (v_request.score >= v_threshold or sale.is_blocked(v_request.fingerprint))
        then
          v_request.refusal := array['SALE_SCREENED_OUT'];
          exit judging;
        end if;
      end if;

      v_applying := sale.steps_applying(v_step_tests, v_buyer_facts, v_stay_facts);
      v_place := array_position(v_priced, v_applying);
      if v_place is null then
        v_result := sale.price(p_rules.pricing, v_applying, v_list_total, v_request.check_out - v_request.check_in,
          v_request.guests, p_campaign.status = 'SEED');
        v_place := cardinality(v_priced) + 1;
        v_priced[v_place] := v_applying;
        v_totals[v_place] := v_result.o_total;
        v_lines[v_place] := v_result.o_lines;
      end if;
      v_request.total := v_totals[v_place];
      if v_request.total > 9999999999.99 then
        v_request.refusal := array['FIELD_NOT_MONEY', 'total'];
      elsif v_request.total <> v_request.expected_total then
        v_request.refusal := array['SALE_PRICE_CHANGED', v_request.total::text];
      else
        v_request.lines := v_lines[v_place];
        v_request.rooms_left := v_rooms_left;
        v_request.attempt := cardinality(v_row.earlier_are_live);
        v_request.order_no := v_order_no_prefix || v_request.member_id::text || '-' || v_request.attempt::text;
      end if;
    end;
    return next v_request;
  end loop;
end $$;

create or replace function sale.quote_all(p_campaign_id bigint, p_room_type_id bigint, p_requests sale.request[])
returns setof sale.outcome
language plpgsql volatile as $$
declare
  v_started_at constant timestamptz := clock_timestamp();
  v_now constant timestamptz := core.now();
  v_campaign constant sale.campaign := sale.campaign(p_campaign_id);
begin
  return query
  select n, refusal, case when refusal is null then json_build_object(
    'total', total, 'lines', lines, 'ruleVersion', v_campaign.rule_version, 'roomsLeft', rooms_left, 'quotedAt', v_now
  )::text end
  from sale.judge(v_campaign, sale.rules(v_campaign), p_room_type_id, p_requests, p_ordering => false);
  perform sale.note_traffic(p_campaign_id, cardinality(p_requests), 0, 0, cardinality(p_requests),
    clock_timestamp() - v_started_at);
end $$;
call core.run_as_command('sale.quote_all(bigint, bigint, sale.request[])');
