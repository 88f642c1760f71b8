insert into core.error (code, name, retryable, message_zh, message_en) values
  (400, 'TRIP_OVER', false, '行程已经结束:to(%1$s)早于今天', 'The trip is over: to (%1$s) is before today'),
  (400, 'EXPIRY_PASSED', false, 'expiresAt 必须晚于当前时间', 'expiresAt must be in the future'),
  (100001, 'NO_HOLD_NOTICE', false, '该派单没有对应的 HOLD 通知', 'This hold has no notice'),
  (100001, 'NO_SUCH_DRIVER_LINK', false, '链接无效,请核对短信中的链接', 'No such link: check the one in the message'),
  (100003, 'HOLD_CANCELLED', false, '派单已取消', 'The hold is cancelled'),
  (100003, 'STALE_GENERATION', false, '通知第 %1$s 代已失效,当前为第 %2$s 代,请刷新后再试',
    'Generation %1$s is stale; the current one is %2$s'),
  (100003, 'DRIVER_LINK_LAPSED', false, '这条派单已失效,如有疑问请联系车务',
    'This request has lapsed: ask the vehicle manager if in doubt'),
  (100003, 'ORDER_DATES_DIFFER', false, '订单现在的日期是 %1$s 至 %2$s,请核对后再试',
    'The order now runs from %1$s to %2$s: check, and try again'),
  (811001, 'DRIVER_HELD', false, '司机 %1$s 在 %2$s 至 %3$s 已有派单', '%1$s is already held from %2$s to %3$s'),
  (811002, 'VEHICLE_HELD', false, '车辆 %1$s 在 %2$s 至 %3$s 已有派单', '%1$s is already held from %2$s to %3$s'),
  (811003, 'DRIVER_EXISTS', false, '已有同名且同手机号的司机:%1$s', 'There is already a driver %1$s with this phone'),
  (811004, 'PLATE_TAKEN', false, '车牌号已存在:%1$s', 'There is already a vehicle %1$s'),
  (811005, 'NOT_IN_SERVICE', false, '%1$s 已停用,不能派单', '%1$s is out of service'),
  (811006, 'STILL_HELD', false, '%1$s 还有未结束的派单,请先改派或取消',
    '%1$s still has a trip: reassign or cancel it first'),
  (811007, 'HOLD_ANSWERED', false, '派单已有答复,如需更改请由车务改派或取消',
    'The hold has been answered: the vehicle manager can reassign or cancel it'),
  (811008, 'HOLD_EXPIRED', false, '派单已过期,请改派后重新通知', 'The hold has expired: reassign it to ask again'),
  (811009, 'HOLD_HAS_NO_ORDER', false, '该派单没有关联订单', 'The hold is for no order');

call core.define_terms(array[
  ['phone', '手机号', 'the phone number'],
  ['active', '是否在用', 'whether it is in use'],
  ['plate', '车牌号', 'the plate'],
  ['seats', '座位数', 'the seats'],
  ['holdCrew', '派单(已改派)', 'the hold (reassigned)'],
  ['holdCall', '电话记录(已告知司机)', 'the call record (the driver was told)'],
  ['holdAccepted', '答复(已接受)', 'the answer (accepted)'],
  ['holdDeclined', '答复(已拒绝)', 'the answer (declined)']
]);
