-- Erasing the numbers of trips that ended long ago. It cannot be undone, so it is announced a month before it first
-- happens, and again whenever the period is shortened: a slip of the hand erases nothing.

call core.define_setting('house.keep_numbers', 'duration', '730d',
  'How long after a trip its guests'' ID numbers and phones are kept. A shorter period is announced 30 days ahead.',
  '1d', '36500d');
call core.guard('house.erasure_notice', 'Change the setting house.keep_numbers.');
call outbox.define_anomaly_type('ERASURE_AHEAD', 'WARNING', '过期的客人证件号和电话即将被清除',
  '从证据里的日期起,超过保留期限的证件号和电话会被永久清除。需要保留更久,请修改设置 house.keep_numbers;否则无需处理。',
  p_alerts => true);

-- An old trip that was entered lately counts from its entry.
create or replace function house.orders_past_keeping(p_before timestamptz) returns setof bigint
language sql stable as $$
  select o.id from house.tour_order o join house.requirement r on r.order_id = o.id and r.status <> 'VOIDED'
  where r.end_date < p_before::date and o.created_at < p_before
    and o.id in (select order_id from house.kept_number)
$$;

create or replace function house.sold_nights_past_keeping(p_before timestamptz) returns setof bigint
language sql stable as $$
  select id from house.sold_night where guest_phone is not null and stay_date + 1 < p_before::date
$$;

-- Whether erasing by this period was announced long enough ago. If it has not been announced, it now is.
create or replace function house.erasure_was_announced(p_keep interval) returns boolean
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_erases_from timestamptz;
begin
  select erases_from into v_erases_from from house.erasure_notice;
  if not found then
    insert into house.erasure_notice (keep, erases_from) values (p_keep, v_now + interval '30 days')
    returning erases_from into v_erases_from;
    perform outbox.open_anomaly('ERASURE_AHEAD', 'job', 0, jsonb_build_object(
      'erasesFrom', (v_erases_from at time zone core.setting('core.time_zone'))::date,
      'keep', core.setting('house.keep_numbers'),
      'orders', (select count(*) from house.orders_past_keeping(v_erases_from - p_keep)),
      'soldNights', (select count(*) from house.sold_nights_past_keeping(v_erases_from - p_keep))));
  end if;
  return v_erases_from <= v_now;
end $$;

create or replace function house.erase_old_numbers() returns boolean
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  -- Each order takes an entry of the server's lock table.
  v_most_orders constant integer := 100;
  v_most_nights constant integer := 2000;
  v_keep constant interval := core.setting('house.keep_numbers');
  v_before constant timestamptz := core.now() - v_keep;
  v_order_ids constant bigint[] := array(select house.orders_past_keeping(v_before) limit v_most_orders);
  v_night_ids constant bigint[] := array(select house.sold_nights_past_keeping(v_before) limit v_most_nights);
  v_requirement house.requirement;
  v_order_count integer := 0;
  v_night_count integer;
begin
  delete from house.erasure_notice where keep > v_keep;
  if found or v_order_ids = '{}' and v_night_ids = '{}' then
    perform outbox.resolve_anomaly('ERASURE_AHEAD', 'job', 0, 'the period has changed, or nothing is due');
  end if;
  update house.erasure_notice set keep = v_keep where keep < v_keep;
  if v_order_ids = '{}' and v_night_ids = '{}' then
    -- A notice that was called off before its day announces nothing.
    delete from house.erasure_notice where erases_from > core.now();
    return false;
  elsif not house.erasure_was_announced(v_keep) then
    return false;
  end if;
  perform outbox.resolve_anomaly('ERASURE_AHEAD', 'job', 0, 'erasing has begun');

  -- It waits for nobody: an order that is in use is left for the next round.
  for v_requirement in select * from house.requirement where order_id = any (v_order_ids) and status <> 'VOIDED' loop
    continue when not core.try_lock('house:req:write', v_requirement.id);
    perform from house.requirement where id = v_requirement.id and status <> 'VOIDED';
    continue when not found;
    perform house.erase_from_order(core.system_actor(), v_requirement, null);
    v_order_count := v_order_count + 1;
  end loop;

  update house.sold_night set guest_phone = null
  where id = any (array(select id from house.sold_night where id = any (v_night_ids) for update skip locked));
  get diagnostics v_night_count = row_count;
  perform core.record(core.system_actor(), 'ERASE_NUMBERS', 'sold_nights', 0,
    jsonb_build_object('nightCount', v_night_count))
  where v_night_count > 0;
  return v_order_count > 0 and cardinality(v_order_ids) = v_most_orders or v_night_count = v_most_nights;
end $$;
call outbox.define_job('house.erase_old_numbers', '6 hours',
  'Erase the ID numbers and phones of trips that ended longer ago than house.keep_numbers.');
