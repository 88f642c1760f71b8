-- What a file says of hotels, room types and rates. An entry with code 200 is a note, and refuses nothing.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (400, 'IMPORT_HOTEL_NEEDS_CITY', false, '没有名为“%1$s”的酒店;若是新酒店,请填写城市',
    'No hotel is named "%1$s". If it is new, give its city'),
  (400, 'IMPORT_HOTEL_AMBIGUOUS', false, '不止一家酒店名为“%1$s”,请填写城市', 'Several hotels are named "%1$s": give the city'),
  (400, 'IMPORT_ROOM_TYPE_AMBIGUOUS', false, '该酒店不止一个房型名为“%1$s”,请先给其中一个改名',
    'Several of the hotel''s room types are named "%1$s": rename one first'),
  (200, 'IMPORT_NEW_HOTEL', false, '新建酒店:%1$s(%2$s),结算方式 %3$s', 'New hotel: %1$s (%2$s), settled as %4$s'),
  (200, 'IMPORT_NEW_ROOM_TYPE', false, '新建房型:%1$s %2$s', 'New room type: %1$s, %2$s'),
  (200, 'IMPORT_SETTLE_TYPE_KEPT', false, '%1$s 的结算方式与表中不同,未改动:请在酒店资料中修改',
    '%1$s is settled otherwise than the sheet says, and stays so: change the hotel itself'),

  (413, 'RATES_TOO_MANY', false, '一个文件最多 %1$s 个房晚、%2$s 个房型,请拆成几个文件',
    'A file may have at most %1$s nights and %2$s room types: split it'),
  (400, 'RATE_GRID_OF_PRICES', false, '日期横排的表只用来导入间数,而这张表的标题像是价格:价格请按价格表模板填写;若确是间数,请在标题中写明“控房”',
    'A grid holds rooms, but its title speaks of prices. Use a rate sheet for prices, or put "allotment" in the title'),
  (400, 'RATE_RANGE_TOO_LONG', false, '一行的日期跨度不能超过 %1$s 天', 'A row may span at most %1$s days'),
  (400, 'RATE_CONFLICT', false, '%1$s 这一晚与 %2$s 第 %3$s 行的内容不一致', 'It disagrees about %1$s with row %3$s of %2$s'),
  (200, 'RATE_ROW_BLANK', false, '这一行没有间数或价格,未导入', 'This row has no rooms or prices, so it is not imported');
