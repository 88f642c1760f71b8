-- Taking a campaign together with its nights. Whoever holds a campaign stops all its orders, so nobody holds one
-- through a long wait for a night, and a job works on one campaign per transaction.

create or replace function sale.try_lock_campaign(p_campaign_id bigint) returns boolean
language plpgsql volatile set lock_timeout = '150ms' as $$
begin
  if not core.try_lock('sale:campaign', p_campaign_id) then
    perform pg_advisory_xact_lock(core.lock_key('sale:campaign', p_campaign_id));
  end if;
  -- Held by now, so this only checks the isolation level.
  perform core.lock('sale:campaign', p_campaign_id);
  return true;
exception when lock_not_available or deadlock_detected then
  return false;
end $$;

-- Rolls back to the caller's handler of HF001, which is the only way to give a transaction's locks up early.
create or replace function sale.let_go() returns void
language plpgsql volatile as $$
begin
  raise sqlstate 'HF001';
end $$;

create or replace function sale.nights_of(p_order_ids bigint[]) returns stock.room_night[]
language sql stable as $$
  select array(
    select distinct (room_type_id, check_in + generate_series(0, check_out - check_in - 1))::stock.room_night
    from sale.room_order where id = any (p_order_ids))
$$;

-- Locks these orders' campaigns and nights. While a night is busy, it waits with neither.
create or replace function sale.lock_stays(p_order_ids bigint[]) returns void
language plpgsql volatile as $$
declare
  v_busy stock.room_night[];
  v_since timestamptz;
begin
  loop
    v_since := clock_timestamp();
    begin
      perform sale.lock_campaigns(array(select campaign_id from sale.room_order where id = any (p_order_ids)));
      v_busy := stock.try_lock_nights(sale.nights_of(p_order_ids));
      exit when v_busy = '{}';
      perform sale.let_go();
    exception when sqlstate 'HF001' then
      perform core.count_wait(v_since);
    end;

    if core.is_first_try() or core.wait_left_ms() <= 1 then
      perform core.fail_busy('55P03', v_busy[1]::text);
    end if;
    v_since := clock_timestamp();
    begin
      perform stock.lock_nights(v_busy[:1]), sale.let_go();
    exception when sqlstate 'HF001' then
      perform core.count_wait(v_since);
    end;
  end loop;
end $$;
