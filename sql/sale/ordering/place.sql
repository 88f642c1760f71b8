-- Placing orders. The server gathers concurrent orders for one room type into one call, which pays for one commit and
-- takes the hot rows once. A single order is a batch of one, so there is no other path.

call core.define_setting('sale.creating_timeout', 'duration', '5min',
  'How long an order waits for the PMS''s word and for its payment to open.', '1s', '1h');
call core.define_setting('sale.payment_window', 'duration', '15min', 'How long a buyer has to pay.', '1s', '2h');

-- Writes the admitted orders with their holds, counters, audit rows and first calls. Returns their status.
create or replace function sale.write_orders(
  p_campaign sale.campaign, p_room_type_id bigint, p_requests sale.request[], p_verdicts text[]
) returns text
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_kind constant text := sale.order_kind(p_campaign);
  v_asks_pms constant boolean := v_kind <> 'TEST' and sale.pms_of(p_room_type_id) is not null;
  v_status constant text := case when v_asks_pms or outbox.has_partner('payment') then 'CREATING' else 'PAYING' end;
  v_expires_at constant timestamptz := v_now
    + core.setting(case v_status when 'CREATING' then 'sale.creating_timeout' else 'sale.payment_window' end)::interval;
  v_extras constant jsonb := jsonb_path_query_array(p_campaign.limits, '$.extras[*].name');
  v_order_ids bigint[];
  v_demands stock.demand[];
begin
  with admitted as materialized (
    select nextval('sale.room_order_id_seq') as id, r.* from unnest(p_requests) r where p_verdicts[r.n] = 'TAKEN'
  ), orders as (
    insert into sale.room_order (id, campaign_id, member_id, channel_id, room_type_id, created_at, expires_at,
      check_in, check_out, rooms, guests, attempt, rule_version, awaits_pms_word, order_no, status, kind, total, lines,
      payment_method, device_id, remark, score, fingerprint, extras)
    overriding system value
    select id, p_campaign.id, member_id, channel_id, p_room_type_id, v_now, v_expires_at,
      check_in, check_out, rooms, guests, attempt, p_campaign.rule_version, v_asks_pms, order_no, v_status, v_kind,
      total, lines, payment_method, device_id, core.trimmed(remark), score, fingerprint, v_extras
    from admitted
  ), audited as (
    insert into core.audit (at, actor_id, op_type, subject_kind, subject_id, detail, request_id)
    select v_now, core.system_actor(), 'PLACE_SALE_ORDER', 'sale_order', id, '{}', request_id from admitted
  )
  select array(select id from admitted), array(
    select (id, p_room_type_id, check_in + generate_series(0, check_out - check_in - 1), rooms)::stock.demand
    from admitted)
  into v_order_ids, v_demands;

  perform sale.move_counters(v_order_ids, 1), stock.move_holds('sale_order', '{}', v_demands);
  if v_asks_pms then
    perform sale.ask_pms_about_orders(p_room_type_id, '{PENDING}');
  else
    perform sale.ask_for_payment(v_order_ids);
  end if;
  return v_status;
end $$;

-- The campaign's lock is taken only if some stay has room, so a sold-out rush takes no lock and waits for none.
-- Members on the waiting list go before `p_requests`, whose `n` count from 1. With none, it answers for the waiters.
create or replace function sale.place_all(p_campaign_id bigint, p_room_type_id bigint, p_requests sale.request[])
returns setof sale.outcome
language plpgsql volatile as $$
declare
  v_locked boolean := false;
  v_campaign sale.campaign;
  v_rules sale.rule_set;
  v_started_at timestamptz;
  v_judging interval;
  v_batch record;
  v_verdicts text[];
  v_status text;
  v_wait_ms constant text := core.lock_wait_ms();
begin
  perform outbox.begin_as_system();
  if cardinality(p_requests) = 0 or exists (
    with stay as materialized (select distinct channel_id, check_in, check_out, rooms, guests from unnest(p_requests))
    select from stay
    where case when sale.stay_fault(check_in, check_out, rooms, guests) is null then
      sale.rooms_left(p_campaign_id, p_room_type_id, channel_id, check_in, check_out, rooms, guests) >= rooms end)
  then
    v_locked := sale.try_lock_campaign(p_campaign_id);
  end if;
  v_campaign := sale.campaign(p_campaign_id);
  v_rules := sale.rules(v_campaign);

  v_started_at := clock_timestamp();
  select array_agg(j order by j.n) as judged, count(j.total)::integer as priced, count(j.lines) as good,
    count(*) filter (where j.refusal[1] = 'SALE_SOLD_OUT')::integer as sold_out,
    bool_or(num_nonnulls(j.waiter_id, j.idempotency_key) > 0 or j.refusal[1] = 'SALE_SCREENED_OUT') as is_special
  into v_batch
  from sale.judge(v_campaign, v_rules, p_room_type_id,
    case when v_locked and sale.waiters_go_first(p_campaign_id, p_room_type_id, p_requests)
      then sale.waiting_requests(p_campaign_id, p_room_type_id) end || p_requests, true) j;
  v_judging := clock_timestamp() - v_started_at;

  if v_locked and v_batch.good > 0 then
    v_verdicts :=
      sale.admit(v_campaign, p_room_type_id, v_batch.judged, 'device.orders24h' = any (v_rules.facts_used));
    if 'TAKEN' = any (v_verdicts) then
      v_status := sale.write_orders(v_campaign, p_room_type_id, v_batch.judged, v_verdicts);
    end if;
  end if;
  if v_batch.is_special then
    perform sale.remember(p_campaign_id, v_batch.judged, v_verdicts, v_status);
  end if;
  if cardinality(p_requests) > 0 then
    perform sale.note_traffic(p_campaign_id, cardinality(p_requests),
      coalesce(cardinality(array_positions(v_verdicts, 'TAKEN')), 0),
      v_batch.sold_out + coalesce(cardinality(array_positions(v_verdicts, 'SOLD_OUT')), 0), v_batch.priced, v_judging);
  end if;

  return query
  select n,
    case
      when lines is null then refusal
      when v_verdicts[n] = 'TAKEN' then null
      when v_verdicts[n] = 'SOLD_OUT' then array['SALE_SOLD_OUT']
      when v_verdicts[n] = 'LIMITED' then sale.member_refusal(v_campaign, member_id)
      when v_verdicts[n] = 'TWIN' then array['BUSY', '30000']
      else array['BUSY', v_wait_ms]
    end,
    case when v_verdicts[n] = 'TAKEN' then sale.first_reply(order_no, v_status, total)
      else earlier_reply end
  from unnest(v_batch.judged) where n > 0 or cardinality(p_requests) = 0;
end $$;
call outbox.run_as_command('sale.place_all(bigint, bigint, sale.request[])');

-- What few batches have to keep besides their orders: replies under a key, refusals by screening, and waiters' turns.
create or replace function sale.remember(
  p_campaign_id bigint, p_requests sale.request[], p_verdicts text[], p_status text
) returns void
language plpgsql volatile as $$
begin
  perform core.store_reply(-member_id, idempotency_key, request_digest,
    coalesce(earlier_reply, sale.first_reply(order_no, p_status, total)))
  from (
    select * from unnest(p_requests) r
    where idempotency_key is not null and (p_verdicts[n] = 'TAKEN' or earlier_reply is not null) and not exists (
      select from core.stored_reply s
      where s.user_id = -r.member_id and s.idempotency_key = r.idempotency_key
        and s.stored_at > (select core.now() - core.reply_lifetime()))
    order by member_id, idempotency_key
  ) answered;

  insert into sale.screening_refusal (campaign_id, member_id, score, fingerprint, at)
  select distinct on (member_id) p_campaign_id, member_id, score, fingerprint, core.now()
  from unnest(p_requests) where refusal[1] = 'SALE_SCREENED_OUT' order by member_id, n desc
  on conflict (campaign_id, member_id) do update
  set (score, fingerprint, at) = (excluded.score, excluded.fingerprint, excluded.at);

  perform sale.note_turn(r, p_verdicts[r.n]) from unnest(p_requests) r where r.waiter_id is not null;
end $$;

create or replace function sale.status_of(p_order_no text) returns text
language sql stable as $$
  select status from sale.room_order where order_no = p_order_no
$$;

-- An order with nothing to pay may already have gone past its batch's status.
create or replace function sale.first_reply(p_order_no text, p_status text, p_total numeric) returns text
language sql stable as $$
  select sale.order_reply(p_order_no, case when p_total = 0 then sale.status_of(p_order_no) else p_status end, p_total)
$$;

-- One member's request as a batch of one, for psql and fixtures.
create or replace function sale.batch_of_one(
  p_member_id bigint, p_channel text, p_check_in date, p_check_out date, p_rooms integer, p_guests integer,
  p_expected_total numeric, p_remark text
) returns sale.request[]
language sql volatile as $$
  select array[jsonb_populate_record(null::sale.request, jsonb_build_object(
    'n', 1, 'member_id', p_member_id, 'token_version', (sale.member(p_member_id)).token_version,
    'channel_id', sale.channel_id(p_channel, 'channel'), 'check_in', p_check_in, 'check_out', p_check_out,
    'rooms', p_rooms, 'guests', p_guests, 'expected_total', p_expected_total, 'remark', p_remark))]
$$;

create or replace function sale.quote(
  p_member_id bigint, p_channel text, p_campaign_id bigint, p_room_type_id bigint, p_check_in date, p_check_out date,
  p_rooms integer, p_guests integer
) returns jsonb
language plpgsql volatile as $$
declare
  v_outcome sale.outcome;
begin
  select * into strict v_outcome from sale.quote_all(p_campaign_id, p_room_type_id,
    sale.batch_of_one(p_member_id, p_channel, p_check_in, p_check_out, p_rooms, p_guests, null, null));
  perform sale.raise(v_outcome.refusal);
  return v_outcome.reply;
end $$;
comment on function sale.quote is 'Price a stay for a member, as their own quote would.';

create or replace function sale.place_order(
  p_member_id bigint, p_channel text, p_campaign_id bigint, p_room_type_id bigint, p_check_in date, p_check_out date,
  p_rooms integer, p_guests integer, p_expected_total numeric, p_remark text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_deadline constant timestamptz := clock_timestamp() + core.lock_wait_ms() * interval '1 ms';
  v_batch constant sale.request[] := sale.batch_of_one(p_member_id, p_channel, p_check_in, p_check_out, p_rooms,
    p_guests, core.required(p_expected_total, 'expectedTotal'), p_remark);
  v_outcome sale.outcome;
begin
  loop
    select * into strict v_outcome from sale.place_all(p_campaign_id, p_room_type_id, v_batch);
    exit when v_outcome.refusal[1] is distinct from 'BUSY' or clock_timestamp() >= v_deadline;
  end loop;
  perform sale.raise(v_outcome.refusal);
  return v_outcome.reply;
end $$;
comment on function sale.place_order is 'Place an order for a member, as their own request would.';
