-- A request is only what its buyer sent. What the order path makes of it has types of its own.
alter type sale.request
  drop attribute refusal,
  drop attribute earlier_reply,
  drop attribute rooms_left,
  drop attribute attempt,
  drop attribute order_no,
  drop attribute total,
  drop attribute lines,
  drop attribute score,
  drop attribute fingerprint;

-- What a campaign says of one stay, whoever wants it. A refusal is an error's name and then its values.
create type sale.offer as (
  room_type_id bigint,
  -- Malformed; not open; too large or sold out. They are kept apart because a buyer's own refusals come between them.
  fault text[],
  closure text[],
  shortage text[],
  -- Null after a fault or a closure.
  nights integer,
  guests integer,
  rooms_left integer,
  list_total numeric,
  facts jsonb
);

-- A request has a refusal, or the reply that it was given before, or else it is good and has `lines`.
create type sale.judgement as (
  request sale.request,
  refusal text[],
  earlier_reply text,
  total numeric,
  lines jsonb,
  rooms_left integer,
  attempt integer,
  order_no text,
  score integer,
  fingerprint uuid
);

-- Every order sums its member's others, in sale.standing. With these columns it need not visit their rows.
drop index sale.room_order_member_id_check_in_idx;
create index orders_of_member on sale.room_order (member_id, check_in)
  include (check_out, rooms, campaign_id, paid_at, cancelled_at, kind, lapse);
