insert into core.error (code, name, retryable, message_zh, message_en) values
  (400, 'SALE_NOT_AFTER', false, '%1$s 必须晚于 %2$s', '%1$s must be after %2$s'),
  (400, 'SALE_NOT_BEFORE', false, '%1$s 不能早于 %2$s', '%1$s may not be before %2$s'),
  (400, 'SALE_TOO_MANY_NIGHTS', false, '%1$s:最多 %2$s 晚', '%1$s: at most %2$s nights'),
  (400, 'SALE_NOT_IN_CAMPAIGN', false, '%1$s 不在本活动范围内:%2$s', '%1$s is not part of this campaign: %2$s'),
  (400, 'SALE_NOT_A_CODE', false, '%1$s 只能含字母、数字、下划线、点和连字符',
    '%1$s may hold only letters, digits, underscores, dots and hyphens'),
  (400, 'SALE_NOT_A_NAME', false, '%1$s 必须以字母或汉字开头,不含空格和引号,且不超过 64 个字符',
    '%1$s must start with a letter, hold no space or quote, and have at most 64 characters'),
  (400, 'SALE_NOT_AN_OBJECT', false, '%1$s 必须是 JSON 对象', '%1$s must be a JSON object'),
  (400, 'SALE_NOT_A_RATE', false, '%1$s 必须是 0 至 1 的数,最多六位小数',
    '%1$s must be a number from 0 to 1, with at most six decimals'),
  (400, 'SALE_WRONG_KIND', false, '%1$s 的类型必须是 %2$s', '%1$s must be of the type %2$s'),
  (400, 'SALE_UNKNOWN_FACT', false, '%1$s 不是已知的条件项:%2$s', '%1$s is not a known fact: %2$s'),
  (400, 'SALE_UNKNOWN_FACTOR', false, '%1$s 既不是数字,也不是已有的浮动系数:%2$s',
    '%1$s is neither a number nor a live factor: %2$s'),
  (400, 'SALE_SKIP_NEEDS_REASON', false, '从 %1$s 跳到 %2$s 必须填写 reason', 'Skipping from %1$s to %2$s needs a reason'),
  (400, 'SALE_UNSTABLE_NEEDS_REASON', false, '活动尚未稳定运行满 %1$s,提前全量开放必须填写 reason',
    'The campaign has not been stable for %1$s, so opening it to everyone needs a reason'),
  (401, 'SALE_WRONG_CODE', false, '验证码不正确或已失效,请重新获取', 'The code is wrong or has lapsed: ask for a new one'),
  (429, 'SALE_CODE_TOO_SOON', true, '验证码发送过于频繁,请稍后再试', 'Too many codes were asked for: try again later'),
  (429, 'SALE_CROWDED', true, '抢购人数过多,本次请求未处理,请稍后重试', 'Too many buyers at once, and nothing was done: try again'),
  (100003, 'SALE_ORDER_CANCELLED', false, '订单 %1$s 已取消', 'Order %1$s is cancelled'),
  (100003, 'SALE_PAID_TOO_LATE', false, '订单 %1$s 已取消:这笔收款已登记,并已列入待退款',
    'Order %1$s is cancelled: the payment is recorded, and due to be refunded'),
  (810001, 'SALE_SOLD_OUT', false, '所选日期已售罄', 'Sold out for these dates'),
  (810002, 'SALE_NOT_OPEN', false, '活动尚未开始', 'The sale has not opened'),
  (810002, 'SALE_CLOSED', false, '活动已结束', 'The sale has closed'),
  (810002, 'SALE_NOT_FOR_YOU_YET', false, '活动暂未向您开放', 'The sale is not open to you yet'),
  (810002, 'SALE_STAY_NOT_OFFERED', false, '本活动只售 %1$s 至 %2$s 的房晚', 'This sale has only the nights from %1$s to %2$s'),
  (810002, 'SALE_ROOM_NOT_OFFERED', false, '本活动不售该房型(roomTypeId)', 'This sale does not offer that roomTypeId'),
  (810002, 'SALE_HOTEL_SUSPENDED', false, '该酒店已暂停售卖', 'Sales of this hotel are suspended'),
  (810003, 'SALE_NOT_ELIGIBLE', false, '不符合购买条件:%1$s', 'Not eligible: %1$s'),
  (810004, 'SALE_PRICE_CHANGED', false, '价格已变为 %1$s 元,请重新询价', 'The price is now %1$s: quote again'),
  (810005, 'SALE_SCREENED_OUT', false, '未通过安全检查,请重新询价后再下单,或联系客服',
    'Refused by screening: quote and order again, or contact customer service'),
  (810006, 'SALE_OTHER_ORDER', false, '该入住日期已有订单 %1$s,内容与本次不同',
    'You have order %1$s for that check-in date, with other details'),
  (810007, 'SALE_LACKS_RULES', false, '活动还不能开放:尚未设置 eligibility 和 pricing(可以是空列表)',
    'The campaign cannot open without eligibility and pricing; empty lists count'),
  (810007, 'SALE_LACKS_STOCK', false, '活动还不能开放:尚未分配渠道库存', 'The campaign cannot open without channel stock'),
  (810007, 'SALE_LACKS_PMS_CODE', false, '活动还不能开放:%1$s %2$s 缺少酒店系统的房型代码(pmsCode)',
    'The campaign cannot open: %1$s, %2$s, has no pmsCode'),
  (810008, 'SALE_QUOTA_BELOW_TAKEN', false, '%1$s 已售出或锁定 %3$s,配额不能改为 %2$s',
    '%1$s has %3$s sold or locked, so its quota cannot be %2$s'),
  (810009, 'SALE_CODE_TAKEN', false, 'code 已被使用:%1$s', 'code is taken: %1$s'),
  (810010, 'SALE_WRONG_STATE', false, '订单 %1$s 当前为 %2$s,不能执行此操作', 'Order %1$s is %2$s, so this cannot be done'),
  (810010, 'SALE_ALREADY_PAID', false, '订单 %1$s 已付款,本次未登记', 'Order %1$s is already paid, so nothing was recorded'),
  (810010, 'SALE_NOT_PAID', false, '订单 %1$s 尚未付款', 'Order %1$s is not paid'),
  (810010, 'SALE_RESERVATION_UNSETTLED', false, '订单 %1$s 的预订结果未明:请先向酒店核实,并在异常清单中登记结果',
    'The reservation of order %1$s may exist: ask the hotel, and settle its anomaly first'),
  (810010, 'SALE_STILL_STUCK', false, '请先处理订单 %1$s:登记确认号、重新预订,或取消并退款',
    'Deal with order %1$s first: confirm it, rebook it or cancel it'),
  (810010, 'SALE_NO_REFUND_DUE', false, '这笔收款没有待人工办理的退款', 'This payment has no refund for a person to make'),
  (810011, 'SALE_NO_SIGN_IN', false, '短信登录尚未开通:需要配置短信服务,并指定一个自有渠道',
    'Sign-in by SMS needs an SMS partner, and a channel that is marked as our own'),
  (810012, 'SALE_NOT_SOLD_OUT', false, '所选日期仍有房,请直接下单', 'These dates still have rooms: order them');

-- Raises a refusal that a batch returned as a value; does nothing for null.
create or replace function sale.raise(p_refusal text[]) returns void
language plpgsql volatile as $$
begin
  if p_refusal[1] = 'BUSY' then
    perform core.fail_busy('55P03');
  elsif p_refusal is not null then
    perform core.fail(p_refusal[1], variadic p_refusal[2:]);
  end if;
end $$;
