-- A pasted text's refusals give the line and never quote it, because the database logs them.
insert into core.error (code, name, retryable, message_zh, message_en) values
  (400, 'GUEST_COUNT_TOO_LOW', false, 'guestCount 不能少于名单上的 %1$s 位客人',
    'guestCount may not be less than the %1$s guests on the list'),
  (400, 'PASTED_NOT_A_NAME', false, 'guests 第 %1$s 行:看不出是不是一个姓名。请用逗号分开各人,说明写在括号里;确是一个姓名的,请加上引号',
    'guests, line %1$s: is this one name? Part guests with commas, put remarks in brackets, or put the name in quotes'),
  (400, 'PASTED_NUMBER_UNCLEAR', false, 'guests 第 %1$s 行:看不出这个数字是什么。请核对位数,或在前面写明“电话”或“证件号”;人数请写成“3人”',
    'guests, line %1$s: what is this number? Check it, or put "phone" or "passport" before it. A count is "3 guests"'),
  (400, 'PASTED_WHOSE', false, 'guests 第 %1$s 行:看不出这一项是谁的。请写在本人姓名后面,每人一个电话、一个证件号',
    'guests, line %1$s: whose is this? Put it after the name, with one phone and one ID number a guest'),
  (400, 'PASTED_LINE_TOO_LONG', false, 'guests 第 %1$s 行太长,请分成几行', 'guests, line %1$s is too long: split it'),
  (400, 'PASTED_TWICE', false, 'guests 第 %1$s 行:这个姓名出现了两次。确是两个人的,请各自写上电话或证件号',
    'guests, line %1$s: this name comes twice. If they are two people, give each a phone or an ID number'),
  (400, 'PASTED_COUNT_UNCLEAR', false, 'guests 第 %1$s 行:人数前后不一致,或少于列出的姓名。请只写一个总人数',
    'guests, line %1$s: the head counts disagree, or there are more names. Give one count for the whole party');

call core.define_terms(array[['guests', '客人名单', 'the guest list']]);
