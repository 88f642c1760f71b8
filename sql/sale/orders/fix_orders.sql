-- The sweep for stuck orders. It first has the partner asked, whose answer confirms or cancels the order by the usual
-- path. What a later sweep still finds stuck goes to a person.

call core.define_setting('sale.stuck_after', 'duration', '2h',
  'How long an order waits before it is stuck.', '1s', '7d');

create or replace view sale.stuck_order as
select o.id, o.order_no, o.status, o.expires_at as stuck_since, e.id as event_id,
  case
    -- An answer that has come, and is about to move the order.
    when exists (
      select from outbox.news n where n.subject_id = o.id and n.subject_kind = 'sale_order' and n.failures < 2
    ) then 'WAIT'
    when e.id is null then 'NEED_MANUAL'
    when o.looked_into_at is null then 'ASK'
    when o.looked_into_at < (select core.now()) - interval '30 s' or exists (
      select from outbox.attempt a where a.event_id = e.id and a.step = 'LOOK_UP' and a.at > o.looked_into_at
    ) then 'NEED_MANUAL'
    else 'WAIT'
  end as action
from sale.room_order o
left join lateral (
  select id from outbox.event e
  where subject_id = o.id and kind in ('sale.reserve', 'sale.close_payment') and outbox.is_in_doubt(e)
    and status <> 'SUCCESS'
  order by id desc limit 1
) e on true
where o.status in ('CREATING', 'PAYING', 'PMS_CONFIRMING', 'PMS_FAILED')
  and o.expires_at <= (select core.now() - core.setting('sale.stuck_after')::interval)
  and (o.paid_at is not null or o.cancel_reason is not null);

create or replace function sale.fix_stuck_orders(p_dry_run boolean)
returns table (order_no text, status text, stuck_since timestamptz, action text)
language plpgsql volatile as $$
declare
  v_stuck sale.stuck_order;
begin
  if not p_dry_run then
    perform core.begin_as_system();
  end if;
  for v_stuck in select * from sale.stuck_order order by id limit 1000 loop
    if not p_dry_run and v_stuck.action <> 'WAIT' then
      perform from sale.room_order o where o.id = v_stuck.id and o.status = v_stuck.status
      for no key update skip locked;
      continue when not found;
      if v_stuck.action = 'ASK' then
        update sale.room_order set looked_into_at = core.now() where id = v_stuck.id;
        perform outbox.look_up_soon(v_stuck.event_id);
      else
        perform sale.give_to_person(o, 'NEED_MANUAL', 'it was stuck in ' || o.status)
        from sale.room_order o where o.id = v_stuck.id;
      end if;
    end if;
    return query select v_stuck.order_no collate "default", v_stuck.status, v_stuck.stuck_since, v_stuck.action;
  end loop;
end $$;
call core.run_as_command('sale.fix_stuck_orders(boolean)');

create or replace function sale.fix_orders() returns boolean
language plpgsql volatile as $$
begin
  perform sale.fix_stuck_orders(p_dry_run => false);
  return false;
end $$;
call outbox.define_job('sale.fix_orders', '1 minute',
  'Asks about stuck orders, and gives what stays stuck to a person.');
