insert into core.error (code, name, retryable, message_zh, message_en) values
  (809010, 'STOCK_SHORT', false, '%1$s %2$s %3$s 库存不足:需要 %4$s 间,剩余 %5$s 间',
    'Not enough rooms at %1$s, %2$s, on %3$s: %4$s wanted, %5$s left'),
  (809010, 'STOCK_STOPPED', false, '%1$s %2$s %3$s 已停售:需要 %4$s 间,剩余 %5$s 间暂不可用',
    '%1$s, %2$s, is on stop-sell on %3$s: %4$s wanted, and the %5$s left cannot be held'),
  (809010, 'STOCK_RELEASED', false, '%1$s %2$s %3$s 已过保留期:需要 %4$s 间,剩余 %5$s 间已退回酒店',
    '%1$s, %2$s, is past its release date for %3$s: %4$s wanted, and the %5$s left have gone back to the hotel'),
  (809010, 'STOCK_SHORT_FOR_MORE', false, '%1$s %2$s %3$s 库存不足:已占用 %6$s 间,还需要 %4$s 间,剩余 %5$s 间',
    'Not enough rooms at %1$s, %2$s, on %3$s: %4$s wanted on top of the %6$s already held, %5$s left'),
  (809010, 'STOCK_STOPPED_FOR_MORE', false, '%1$s %2$s %3$s 已停售:已占用 %6$s 间,还需要 %4$s 间,剩余 %5$s 间暂不可用',
    '%1$s, %2$s, is on stop-sell on %3$s: %4$s wanted on top of the %6$s already held, '
    'and the %5$s left cannot be held'),
  (809010, 'STOCK_RELEASED_FOR_MORE', false,
    '%1$s %2$s %3$s 已过保留期:已占用 %6$s 间,还需要 %4$s 间,剩余 %5$s 间已退回酒店',
    '%1$s, %2$s, is past its release date for %3$s: %4$s wanted on top of the %6$s already held, '
    'and the %5$s left have gone back to the hotel'),
  (809012, 'TOTAL_BELOW_HELD', false, '%1$s %2$s %3$s 已占用 %5$s 间,总数不能改为 %4$s 间',
    '%1$s, %2$s, has %5$s rooms held on %3$s, so its total cannot be %4$s'),
  (809013, 'HOTEL_EXISTS', false, '%2$s 已有名为 %1$s 的酒店', '%2$s already has a hotel named %1$s'),
  (809013, 'HOTEL_NAME_TAKEN', false, '这是 %2$s %1$s 的别名', 'That is another name of %1$s in %2$s'),
  (809014, 'ROOM_TYPE_EXISTS', false, '该酒店已有房型 %1$s', 'This hotel already has a room type named %1$s');

call core.define_terms(array[
  ['name', '名称', 'the name'],
  ['city', '城市', 'the city'],
  ['settleType', '结算方式', 'the settle type'],
  ['pms', '酒店系统连接', 'the PMS connection'],
  ['roomCategory', '房型类别', 'the room category'],
  ['pmsCode', '酒店系统房型代码', 'the PMS code']
]);

-- Refuses with an error that names the hotel, the room type, the date and the counts. Typed, to stand in an expression.
create or replace function stock.fail_night(
  p_error text, p_room_type_id bigint, p_night date, p_wanted integer, p_found integer, p_held integer = null
) returns integer
language plpgsql volatile as $$
begin
  perform core.fail(p_error, h.name, t.name, to_char(p_night, 'YYYY-MM-DD'), p_wanted::text, p_found::text,
    p_held::text)
  from stock.room_type t join stock.hotel h on h.id = t.hotel_id
  where t.id = p_room_type_id;
  return null;
end $$;
