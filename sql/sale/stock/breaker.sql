-- The breaker: a hotel that refuses paid rooms is taken off sale, in every campaign, until a person reopens it.

call outbox.define_anomaly_type('SALE_BREAKER_TRIPPED', 'CRITICAL', '酒店连续拒单,已暂停售卖',
  '一分钟内有 3 间已付款的房被该酒店拒绝。请与酒店核对房量并修正库存,确认无误后再恢复售卖。',
  p_roles => '{REVENUE_MANAGER}', p_outcomes => '{REOPEN}', p_alerts => true, p_on_settle => 'sale.settle_breaker');

create or replace function sale.trip_breaker_if_due(p_hotel_id bigint) returns void
language plpgsql volatile as $$
declare
  v_since timestamptz;
  v_rooms bigint;
begin
  perform core.lock('sale:breaker', p_hotel_id);
  v_since :=
    greatest(core.now() - interval '1 min', (select reopened_at from sale.breaker where hotel_id = p_hotel_id));
  select sum(o.rooms) into v_rooms from sale.room_order o join stock.room_type t on t.id = o.room_type_id
  where o.cancelled_at > v_since and o.cancel_reason = 'PMS_REFUSED' and t.hotel_id = p_hotel_id;

  if v_rooms >= 3 and not sale.is_suspended(p_hotel_id) then
    insert into sale.breaker (hotel_id, tripped_at) values (p_hotel_id, core.now())
    on conflict (hotel_id) do update set tripped_at = excluded.tripped_at, reopened_at = null;
    perform core.record(core.system_actor(), 'TRIP_SALE_BREAKER', 'hotel', p_hotel_id,
      '{"changed": ["suspended"]}');
    perform outbox.open_anomaly('SALE_BREAKER_TRIPPED', 'hotel', id,
      jsonb_build_object('hotel', name, 'roomsRefused', v_rooms))
    from stock.hotel where id = p_hotel_id;
  end if;
end $$;

create or replace function sale.reset_breaker(p_actor_id bigint, p_hotel_id bigint, p_reason text) returns void
language plpgsql volatile as $$
begin
  perform core.lock('sale:breaker', p_hotel_id);
  update sale.breaker set reopened_at = core.now() where hotel_id = p_hotel_id and reopened_at is null;
  if found then
    perform core.record(p_actor_id, 'REOPEN_SALE_HOTEL', 'hotel', p_hotel_id, jsonb_build_object('reason', p_reason));
  end if;
end $$;

create or replace function sale.settle_breaker(
  p_actor_id bigint, p_anomaly outbox.anomaly, p_outcome text, p_reason text, p_reference text
) returns void
language sql volatile as $$
  select sale.reset_breaker(p_actor_id, p_anomaly.subject_id, p_reason)
$$;

create or replace function sale.reopen_hotel(p_actor_id bigint, p_hotel_id bigint, p_reason text, p_version text = null)
returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'sale.reopen_hotel');
  perform core.required_text(p_reason, 'reason', 500);
  if not exists (select from stock.hotel where id = p_hotel_id) then
    perform core.fail('NOT_FOUND', 'hotelId', p_hotel_id::text);
  end if;
  perform core.lock('sale:breaker', p_hotel_id);
  perform core.fail('SALE_HOTEL_NOT_SUSPENDED', name) from stock.hotel
  where id = p_hotel_id and p_version is not null and not sale.is_suspended(id);
  perform core.check_version('hotel', p_hotel_id, p_version, '{suspended}');
  perform sale.reset_breaker(p_actor_id, p_hotel_id, p_reason);
  perform outbox.resolve_anomaly('SALE_BREAKER_TRIPPED', 'hotel', p_hotel_id, p_reason);
end $$;
call core.expose('sale.reopen_hotel', '{REVENUE_MANAGER}', 'Put a hotel whose breaker has tripped back on sale.');
