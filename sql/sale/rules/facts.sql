-- The facts that rules may name.
--
-- A rule is compiled to a jsonpath, which is given two objects: the buyer's facts as its document, and the stay's
-- as its variables. So a batch builds the stay's facts once for all who want that stay, and merges nothing.

create or replace view sale.fact (name, kind, title, path) as
select name, kind, title, case when of_stay then '$' else '$.' end || to_jsonb(name)::text
from (values
  ('booking.date', 'date', '下单日期', true),
  ('booking.weekday', 'number', '下单星期(1 至 7)', true),
  ('booking.hour', 'number', '下单钟点(0 至 23)', true),
  ('stay.checkIn', 'date', '入住日期', true),
  ('stay.weekday', 'number', '入住星期(1 至 7)', true),
  ('stay.daysAhead', 'number', '提前天数', true),
  ('stay.nights', 'number', '入住晚数', true),
  ('stay.rooms', 'number', '房间数', true),
  ('stay.guests', 'number', '入住人数', true),
  ('hotel.id', 'text', '酒店编号', true),
  ('hotel.name', 'text', '酒店名称', true),
  ('hotel.city', 'text', '酒店所在城市', true),
  ('roomType.id', 'text', '房型编号', true),
  ('channel', 'text', '渠道代码', true),
  ('member.level', 'number', '会员等级', false),
  ('member.region', 'text', '会员所在地区', false),
  ('member.daysSinceRegistering', 'number', '注册天数', false),
  ('member.pastOrders', 'number', '历史订单数', false),
  ('payment.method', 'text', '支付方式', false),
  ('device.orders24h', 'number', '本设备 24 小时内订单数', false)
) built_in (name, kind, title, of_stay)
union all
select 'crm.' || name, kind, name, '$.crm.' || to_jsonb(name)::text from sale.crm_fact;

-- The field of a buyer's request that a fact comes from; null for a fact that we know ourselves.
create or replace function sale.request_field(p_fact text) returns text
language sql immutable as $$
  select case core.trimmed(p_fact)
    when 'payment.method' then 'paymentMethod' when 'device.orders24h' then 'deviceId' end
$$;

create or replace function sale.stay_facts(
  p_room_type_id bigint, p_channel_id bigint, p_check_in date, p_check_out date, p_rooms integer, p_guests integer
) returns jsonb
language plpgsql stable as $$
declare
  v_local constant timestamp := core.now() at time zone core.setting('core.time_zone');
begin
  return (
    select jsonb_build_object(
      'booking.date', v_local::date, 'booking.weekday', extract(isodow from v_local),
      'booking.hour', extract(hour from v_local),
      'stay.checkIn', p_check_in, 'stay.weekday', extract(isodow from p_check_in),
      'stay.daysAhead', p_check_in - v_local::date, 'stay.nights', p_check_out - p_check_in,
      'stay.rooms', p_rooms, 'stay.guests', p_guests,
      'hotel.id', h.id::text, 'hotel.name', h.name, 'hotel.city', h.city, 'hotel.cityKey', core.city_key(h.city),
      'roomType.id', t.id::text, 'channel', (select code from sale.channel where id = p_channel_id))
    from stock.room_type t join stock.hotel h on h.id = t.hotel_id
    where t.id = p_room_type_id);
end $$;

create or replace function sale.confirmed_orders(p_member_id bigint, p_since timestamptz) returns bigint
language plpgsql stable as $$
begin
  return (
    select count(*) from sale.room_order
    where member_id = p_member_id and status = 'CONFIRMED' and kind <> 'TEST' and created_at > p_since);
end $$;

create or replace function sale.device_orders(p_device_id text, p_now timestamptz) returns bigint
language plpgsql stable strict as $$
begin
  return (
    select count(*) from sale.room_order where device_id = p_device_id and created_at > p_now - interval '24 hours');
end $$;

-- The two facts that cost a query are found only if `p_facts_used` has them.
create or replace function sale.buyer_facts(
  p_member sale.member, p_payment_method text, p_device_id text, p_facts_used text[], p_now timestamptz
) returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'member.level', p_member.level, 'member.region', p_member.region,
    'member.daysSinceRegistering', date_part('day', p_now - p_member.registered_at)::integer,
    'member.pastOrders',
      case when 'member.pastOrders' = any (p_facts_used) then sale.confirmed_orders(p_member.id, '-infinity') end,
    'device.orders24h',
      case when 'device.orders24h' = any (p_facts_used) then sale.device_orders(p_device_id, p_now) end,
    'payment.method', p_payment_method, 'crm', p_member.facts)
$$;

create or replace function sale.list_facts(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'sale.list_facts');
  return (
    select jsonb_agg(jsonb_build_object('fact', name, 'kind', kind, 'title', title, 'ops', sale.operators(kind))
      order by starts_with(name, 'crm.'), name)
    from sale.fact);
end $$;
call core.expose('sale.list_facts', '{REVENUE_MANAGER}', 'List the facts that a rule may name, with their operators.');
