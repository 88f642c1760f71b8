-- Two paid orders, each of two rooms for three nights: a test order, and a real one that the hotel has yet to confirm.
-- The first night has a settlement price, the second only a protocol price, and the third neither.
do $$
declare
  v_first constant date := '2090-01-10';
  v_campaign_id bigint;
  v_stage text;
  v_member_id bigint;
begin
  perform stock.set_calendar(0, 1, v_first, v_first + 2, p_total => 10, p_list_price => 500);
  perform stock.set_calendar(0, 1, v_first, v_first + 1, p_proto_price => 320);
  perform stock.set_calendar(0, 1, v_first, v_first, p_settlement_price => 300);
  perform sale.create_channel(0, 'direct', '官网', 100, p_own => true);
  perform ops.set_setting('sale.staff_email_domains', 'example.com');
  v_campaign_id := sale.create_campaign(0, 'winter', '特卖', '{1}', v_first, v_first + 2, core.now() - interval '1 hour',
    core.now() + interval '1 day', 30, '{direct}', p_eligibility => '[]', p_pricing => '[]') ->> 'campaignId';
  perform sale.allocate(0, v_campaign_id);

  foreach v_stage in array '{STAFF,FULL}'::text[] loop
    perform sale.set_stage(0, v_campaign_id, v_stage, '测试');
    v_member_id := sale.save_member(0, case v_stage when 'STAFF' then '13700000001' else '13700000002' end,
      p_email => case v_stage when 'STAFF' then 'a@example.com' end) ->> 'memberId';
    perform sale.mark_paid(0,
      sale.place_order(v_member_id, 'direct', v_campaign_id, 1, v_first, v_first + 3, 2, 2, 3000) ->> 'orderNo',
      v_stage);
  end loop;
end $$;
