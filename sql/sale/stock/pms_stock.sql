-- The PMS has the last word on its rooms. One question serves a new order, the warm-up and the stock check.
--
-- Its figure leaves out the reservations that it had when asked, and not our other live orders. An order whose
-- reservation was under way may be on either side: it counts against selling more, and never towards a shortage.

call core.define_setting('sale.stock_alert_gap', 'integer', '5',
  'By how many rooms the channels may exceed the PMS on a night before the stock check alerts.', '0', '100000');

call outbox.define_kind('sale.availability', 'availability', '酒店系统查房量', 'room_type', '{REVENUE_MANAGER}',
  p_on_news => 'sale.hear_of_availability', p_refusal_is_final => false, p_retry_budget => 2,
  p_retry_base => '1 second');

call outbox.define_anomaly_type('SALE_PMS_SHORT', 'CRITICAL', '酒店系统的房量少于我们已售的房量',
  '这些日期已停售,已有订单不受影响。请联系酒店加房,或取消未付款的订单。房量恢复后本条自动消除。',
  p_roles => '{REVENUE_MANAGER}', p_alerts => true);
call outbox.define_anomaly_type('SALE_STOCK_GAP', 'WARNING', '渠道库存明显多于酒店系统',
  '多出的部分已自动下架。请与酒店核对房量,并调整渠道配额。', p_roles => '{REVENUE_MANAGER}', p_alerts => true);
call outbox.define_anomaly_type('SALE_PMS_UNREACHABLE', 'WARNING', '查不到酒店系统的房量',
  '连续三次查询失败,或房型没有填写酒店系统的代码,买家可能因此无法购买。请检查酒店系统和连接配置。恢复后本条自动消除。',
  p_roles => '{REVENUE_MANAGER}', p_alerts => true);

-- `p_purpose` is ORDERS, CHECK, or LOOK: a dry run, whose answer is only noted.
create or replace function sale.ask_pms(p_room_type_id bigint, p_from date, p_to date, p_purpose text) returns bigint
language plpgsql volatile as $$
begin
  return (
    select outbox.enqueue('sale.availability', id, jsonb_build_object('room_type_code', pms_code, 'from', p_from,
      'to', p_to), sale.pms_of(id), p_purpose || ' ' || gen_random_uuid())
    from stock.room_type where id = p_room_type_id and pms_code is not null and sale.pms_of(id) is not null);
end $$;

create or replace view sale.live_channel_stock as
select sale.on_sale(s) as on_sale, s.* from sale.channel_stock s join sale.campaign c on c.id = s.campaign_id
where c.status <> 'DRAFT' and c.closes_at > (select core.now()) and s.night >= (select core.today())
  and s.channel_id = any (c.channel_ids);

-- Asks about every night on sale, of one campaign or of all. Returns the events.
create or replace function sale.ask_about_stock(p_campaign_id bigint = null, p_dry_run boolean = false)
returns bigint[]
language sql volatile set search_path = holdfast_command, public as $$
  select array_remove(array(
    select sale.ask_pms(room_type_id, min(night), max(night), case when p_dry_run then 'LOOK' else 'CHECK' end)
    from sale.live_channel_stock where campaign_id = coalesce(p_campaign_id, campaign_id) group by room_type_id), null)
$$;

-- Per night: the PMS's figure, our rooms that it surely or possibly does not include, and the channels' rooms.
create or replace function sale.compare_with_pms(p_room_type_id bigint, p_nights daterange)
returns table (night date, available integer, surely_ours bigint, possibly_ours bigint, wanted bigint, on_sale bigint)
language sql stable as $$
  with ours as materialized (
    select check_in, check_out, rooms, paid_at, confirmed_at from sale.room_order
    where status not in ('CONFIRMED', 'CANCELLED') and room_type_id = p_room_type_id and kind <> 'TEST'
      and not awaits_pms_word
    union all
    select check_in, check_out, rooms, paid_at, confirmed_at from sale.room_order
    where status = 'CONFIRMED' and room_type_id = p_room_type_id and kind <> 'TEST' and confirmed_at > (
      select min(asked_at) from sale.pms_night p
      where p.room_type_id = p_room_type_id and p.night <@ p_nights and p.night >= core.today())
  )
  select p.night, p.available, o.surely, o.possibly, s.wanted, s.on_sale
  from sale.pms_night p,
  lateral (
    select coalesce(sum(rooms) filter (where paid_at is null), 0) as surely,
      coalesce(sum(rooms) filter (where confirmed_at is null or confirmed_at > p.asked_at), 0) as possibly
    from ours where check_in <= p.night and check_out > p.night
  ) o,
  lateral (
    select coalesce(sum(quota - taken), 0) as wanted, coalesce(sum(on_sale), 0) as on_sale
    from sale.live_channel_stock s where s.room_type_id = p.room_type_id and s.night = p.night
  ) s
  where p.room_type_id = p_room_type_id and p.night <@ p_nights and p.night >= core.today()
$$;

-- Gives new orders the PMS's word, oldest first. One that fits only if a reservation under way is already in the
-- figure is left for the next answer. The caller holds the orders.
create or replace function sale.give_pms_word(p_room_type_id bigint, p_nights daterange, p_order_ids bigint[])
returns void
language plpgsql volatile as $$
declare
  v_nights date[];
  v_at_least bigint[];
  v_at_most bigint[];
  v_order record;
  v_places integer[];
  v_place integer;
  v_good_ids bigint[] := '{}';
  v_refused_ids bigint[] := '{}';
begin
  select array_agg(night), array_agg(available - possibly_ours), array_agg(available - surely_ours)
  into v_nights, v_at_least, v_at_most from sale.compare_with_pms(p_room_type_id, p_nights);

  for v_order in
    select id, check_in, check_out, rooms from sale.room_order where id = any (p_order_ids) order by id
  loop
    v_places := array(
      select place from unnest(v_nights) with ordinality listed (night, place)
      where night >= v_order.check_in and night < v_order.check_out);
    if exists (select from unnest(v_places) place where v_at_most[place] < v_order.rooms) then
      v_refused_ids := v_refused_ids || v_order.id;
    elsif not exists (select from unnest(v_places) place where v_at_least[place] < v_order.rooms) then
      v_good_ids := v_good_ids || v_order.id;
      foreach v_place in array v_places loop
        v_at_least[v_place] := v_at_least[v_place] - v_order.rooms;
        v_at_most[v_place] := v_at_most[v_place] - v_order.rooms;
      end loop;
    end if;
  end loop;

  -- The campaigns are held, so where a night is busy the refusals are left for the next answer too.
  if stock.try_lock_nights(sale.nights_of(v_refused_ids)) = '{}' then
    perform sale.cancel(v_refused_ids, 'PMS_NO_ROOM');
  end if;
  update sale.room_order set awaits_pms_word = false where id = any (v_good_ids);
  perform sale.ask_for_payment(v_good_ids);
end $$;

create or replace function sale.lock_campaigns_of(p_room_type_id bigint, p_order_ids bigint[] = '{}') returns void
language sql volatile as $$
  select sale.lock_campaigns(array(
    select id from sale.campaign where p_room_type_id = any (room_type_ids) and closes_at > core.now()
    union select campaign_id from sale.room_order where id = any (p_order_ids)))
$$;

-- Shares what the PMS has free among all the channels, in proportion to their rooms, and withholds the rest. So an
-- excess goes at once, and rooms that the front desk frees come back. The caller holds the room type's campaigns.
create or replace function sale.follow_pms(p_room_type_id bigint, p_nights daterange) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_most_gap constant integer := core.setting('sale.stock_alert_gap');
  v_found record;
begin
  with night as materialized (
    select c.*, least(c.wanted, greatest(c.available - c.possibly_ours - coalesce((
      select sum(rooms) from sale.room_order
      where status = 'CREATING' and awaits_pms_word and room_type_id = p_room_type_id
        and check_in <= c.night and check_out > c.night), 0), 0)) as free
    from sale.compare_with_pms(p_room_type_id, p_nights) c
  ), shared as (
    select s.id, s.quota - s.taken - sale.share(n.free, s.quota - s.taken,
      sum(s.quota - s.taken) over (partition by s.night order by s.quota - s.taken desc, s.id), n.wanted) as withheld
    from sale.live_channel_stock s join night n on n.night = s.night where s.room_type_id = p_room_type_id
  ), lowered as (
    update sale.channel_stock s set withheld = w.withheld from shared w where s.id = w.id and s.withheld <> w.withheld
    returning s.id
  ), stopped as (
    update sale.pms_night p set is_short = not p.is_short from night n
    where p.room_type_id = p_room_type_id and p.night = n.night and p.is_short <> (n.available < n.surely_ours)
  )
  select (select count(*) from lowered) as changed,
    jsonb_agg(jsonb_build_object('date', night, 'pms', available, 'held', surely_ours) order by night)
      filter (where available < surely_ours) as short,
    jsonb_agg(jsonb_build_object('date', night, 'channels', wanted, 'free', free) order by night)
      filter (where wanted - free > v_most_gap) as gaps
  into v_found from night;

  if v_found.changed > 0 then
    perform core.record(outbox.actor(), 'FOLLOW_PMS_STOCK', 'room_type', p_room_type_id,
      jsonb_build_object('channelNights', v_found.changed));
  end if;
  perform sale.report_room('SALE_PMS_SHORT', p_room_type_id, v_found.short),
    sale.report_room('SALE_STOCK_GAP', p_room_type_id, v_found.gaps);
end $$;

-- Opens the anomaly if there is a finding, and otherwise clears it.
create or replace function sale.report_room(p_type text, p_room_type_id bigint, p_finding jsonb) returns void
language plpgsql volatile as $$
begin
  if p_finding is null then
    perform outbox.resolve_anomaly(p_type, 'room_type', p_room_type_id, 'the PMS''s latest answer agrees');
  else
    perform outbox.open_anomaly(p_type, 'room_type', t.id,
      jsonb_build_object('hotel', h.name, 'roomType', t.name, 'found', p_finding))
    from stock.room_type t join stock.hotel h on h.id = t.hotel_id where t.id = p_room_type_id;
  end if;
end $$;

-- A night that the answer leaves out has no rooms. An answer never replaces one to a later question.
create or replace function sale.hear_of_availability(p_event outbox.event, p_news text) returns void
language plpgsql volatile as $$
declare
  v_room_type_id constant bigint := p_event.subject_id;
  v_purpose constant text := split_part(p_event.occurrence, ' ', 1);
  v_from constant date := p_event.payload ->> 'from';
  v_to constant date := p_event.payload ->> 'to';
  v_nights daterange := daterange(v_from, v_to, '[]');
  v_order_ids bigint[] := '{}';
begin
  if p_news = 'ACCEPTED' and v_purpose <> 'LOOK' then
    v_order_ids := array(
      select id from sale.room_order
      where status = 'CREATING' and awaits_pms_word and room_type_id = v_room_type_id and cancel_reason is null
        and created_at <= p_event.last_tried_at and check_in >= v_from and check_out <= v_to + 1
      order by id for no key update skip locked);
  end if;
  perform sale.lock_campaigns_of(v_room_type_id, v_order_ids);
  if p_news <> 'ACCEPTED' then
    update sale.pms_night set failed_at = core.now()
    where room_type_id = v_room_type_id and night between v_from and v_to and asked_at < p_event.created_at;
    perform sale.report_room('SALE_PMS_UNREACHABLE', v_room_type_id, to_jsonb(coalesce(p_event.last_error, p_news)))
    where v_purpose = 'CHECK';
    return;
  end if;

  insert into sale.pms_night as p (room_type_id, night, available, asked_at)
  select v_room_type_id, v_from + i, least(coalesce(min(n.available), 0), 1000000000), p_event.last_tried_at
  from generate_series(0, v_to - v_from) i
  left join jsonb_to_recordset(p_event.reply -> 'nights') n (date date, available bigint) on n.date = v_from + i
  group by i
  on conflict (room_type_id, night) do update
  set (available, asked_at, failed_at) = (excluded.available, excluded.asked_at, null)
  where p.asked_at <= excluded.asked_at;

  if v_purpose <> 'LOOK' then
    perform sale.give_pms_word(v_room_type_id, v_nights, v_order_ids) where cardinality(v_order_ids) > 0;
    -- An open anomaly may be about other nights, and is rewritten whole.
    if exists (
      select from outbox.anomaly
      where subject_id = v_room_type_id and type in ('SALE_PMS_SHORT', 'SALE_STOCK_GAP') and resolved_at is null)
    then
      v_nights := '(,)';
    end if;
    perform sale.follow_pms(v_room_type_id, v_nights), sale.report_room('SALE_PMS_UNREACHABLE', v_room_type_id, null);
  end if;
end $$;

-- A hotel that has left its PMS gets no further answer, so what the last one withheld goes back on sale.
create or replace function sale.forget_detached_pms() returns void
language plpgsql volatile as $$
declare
  v_ids constant bigint[] := array(
    select t.id from stock.room_type t join stock.hotel h on h.id = t.hotel_id
    where h.pms is null and exists (select from sale.pms_night p where p.room_type_id = t.id));
begin
  perform sale.lock_campaigns(array(select campaign_id from sale.channel_stock where room_type_id = any (v_ids)));
  delete from sale.pms_night where room_type_id = any (v_ids);
  update sale.channel_stock set withheld = 0 where room_type_id = any (v_ids) and withheld <> 0;
  perform outbox.resolve_anomaly(type, 'room_type', id, 'the hotel has no PMS now')
  from unnest(v_ids) id, unnest('{SALE_PMS_SHORT,SALE_STOCK_GAP,SALE_PMS_UNREACHABLE}'::text[]) type;
end $$;

create or replace function sale.check_stock() returns boolean
language plpgsql volatile as $$
begin
  perform sale.forget_detached_pms(), sale.ask_about_stock();
  perform sale.report_room('SALE_PMS_UNREACHABLE', t.id, '"the room type has no pmsCode"') from stock.room_type t
  where t.id in (select room_type_id from sale.live_channel_stock) and sale.lacks_pms_code(t);
  return false;
end $$;
call outbox.define_job('sale.check_stock', '5 minutes', 'Compares the channels'' stock with each PMS, and follows it.');

-- One question covers all the orders that wait, so that they are answered oldest first. It is not asked if one with
-- any of `p_unless_statuses` will do: a rush must not use up the calls that a PMS allows.
create or replace function sale.ask_pms_about_orders(p_room_type_id bigint, p_unless_statuses text[]) returns void
language plpgsql volatile as $$
declare
  v_pms constant text := sale.pms_of(p_room_type_id);
  v_from date;
  v_to date;
begin
  select min(check_in), max(check_out) - 1 into v_from, v_to from sale.room_order
  where status = 'CREATING' and awaits_pms_word and cancel_reason is null and room_type_id = p_room_type_id;
  -- `+ 0` keeps the planner on the index of open events, and off the room type's whole history.
  if v_from is not null and not exists (
    select from outbox.event
    where status = any (p_unless_statuses) and partner = v_pms and kind = 'sale.availability' and ended_at is null
      and subject_id + 0 = p_room_type_id and starts_with(occurrence, 'ORDERS')
      and (payload ->> 'from')::date <= v_from and (payload ->> 'to')::date >= v_to)
  then
    perform sale.ask_pms(p_room_type_id, v_from, v_to, 'ORDERS');
  end if;
end $$;

create or replace function sale.ask_pms_again() returns boolean
language plpgsql volatile set enable_seqscan = off as $$
begin
  perform sale.ask_pms_about_orders(room_type_id, '{PENDING,PROCESSING}')
  from (select distinct room_type_id from sale.room_order where status = 'CREATING' and awaits_pms_word) waiting;
  return false;
end $$;
call outbox.define_job('sale.ask_pms_again', '2 seconds', 'Asks again for new orders that still lack the PMS''s word.');
