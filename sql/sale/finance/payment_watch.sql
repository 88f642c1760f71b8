-- A refused payment only cancels its order, so a partner that refuses them all would stop a sale in silence.

call outbox.define_anomaly_type('SALE_PAYMENTS_REFUSED', 'CRITICAL', '支付通道连续拒绝发起支付',
  '最近三笔支付都被拒绝,订单已自动取消,买家无法购买。请检查支付通道的密钥、商户状态和服务器时间。恢复后本条自动消除。',
  p_roles => sale.readers(), p_alerts => true);

create or replace function sale.watch_payments() returns boolean
language plpgsql volatile as $$
declare
  v_latest record;
begin
  select count(*) filter (where outcome = 'REFUSED') as refused, (array_agg(outcome order by id desc))[1] as outcome,
    max(last_error) as error, max(last_tried_at) as tried_at
  into v_latest
  from (
    select e.*
    from (select id from sale.room_order order by id desc limit 500) o, sale.event('sale.open_payment', o.id) e
    where e.outcome in ('ACCEPTED', 'REFUSED') order by o.id desc limit 3
  ) answered;

  if v_latest.outcome = 'ACCEPTED' then
    perform outbox.resolve_anomaly('SALE_PAYMENTS_REFUSED', 'partner', 0, 'a payment has been opened');
  elsif v_latest.refused = 3 and v_latest.tried_at > core.now() - interval '1 min' then
    perform outbox.open_anomaly('SALE_PAYMENTS_REFUSED', 'partner', 0, jsonb_build_object('error', v_latest.error));
  end if;
  return false;
end $$;
call outbox.define_job('sale.watch_payments', '20 seconds', 'Reports a payment partner that refuses every payment.');
