alter table sale.campaign
  add rooms_per_order integer not null default 5,
  add unpaid_room_nights integer not null default 30,
  add lapses_per_day integer not null default 3,
  add seed_orders_per_member integer not null default 1;

-- How much of a lapse a cancelled order counts as, from 0 to 1. Null where it was not the buyer's doing.
alter table sale.room_order add lapse numeric;

-- What the waiters of a room type lack: {counter's id: the least that one of them needs}. No row means "not known".
create table sale.shortfall (
  campaign_id bigint references sale.campaign,
  room_type_id bigint,
  lacks jsonb not null,
  primary key (campaign_id, room_type_id)
);

-- Room types whose channel stock is due to be shared out. It has no key, so that adding to it waits for nobody.
create table sale.to_share (
  campaign_id bigint not null,
  room_type_id bigint not null,
  fully boolean not null
);
create index on sale.to_share (campaign_id, room_type_id);
