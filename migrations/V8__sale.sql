create schema sale;

create table sale.channel (
  id bigint generated always as identity primary key,
  code text not null unique,
  name text not null,
  gmv_weight numeric not null,
  is_own boolean not null
);
create unique index one_own_channel on sale.channel (is_own) where is_own;

create table sale.member (
  id bigint generated always as identity primary key,
  registered_at timestamptz not null,
  level integer not null default 0,
  -- A token carries the version that it was issued under, so raising it revokes them all.
  token_version integer not null default 1,
  -- On screening's allow list.
  is_trusted boolean not null default false,
  phone text not null unique,
  name text,
  email text,
  region text,
  facts jsonb not null default '{}'
);

-- The facts that a CRM has ever sent, so that a rule with a mistyped one is refused.
create table sale.crm_fact (
  name text primary key,
  kind text not null
);

create table sale.sign_in_code (
  id bigint generated always as identity primary key,
  phone text not null,
  code text not null,
  sent_at timestamptz not null,
  guesses_left integer not null
);
create index on sale.sign_in_code (phone, id);
create index on sale.sign_in_code (sent_at);

create table sale.factor (
  name text primary key,
  value numeric not null,
  updated_at timestamptz not null
);

-- `status` is the stage.
create table sale.campaign (
  id bigint generated always as identity primary key,
  code text not null unique,
  name text not null,
  status text not null default 'DRAFT',
  stage_since timestamptz not null,
  share_percent integer not null default 0,
  screening text not null default 'RECORD',
  room_type_ids bigint[] not null,
  channel_ids bigint[] not null,
  stay_from date not null,
  stay_to date not null,
  opens_at timestamptz not null,
  closes_at timestamptz not null,
  total_room_nights integer not null,
  daily_limit integer,
  limits jsonb not null default '{}',
  rule_version integer not null default 0,
  warmed_at timestamptz,
  shared_out_on date
);

-- The rules as the operator wrote them, and compiled: a test per condition, all of them as one, and a test per step.
create table sale.rule_set (
  campaign_id bigint references sale.campaign,
  version integer,
  eligibility jsonb,
  pricing jsonb,
  condition_tests jsonpath[] not null,
  eligibility_test jsonpath not null,
  step_tests jsonpath[] not null,
  facts_used text[] not null,
  created_by bigint not null references core.app_user,
  created_at timestamptz not null,
  primary key (campaign_id, version)
);

-- The two tables of counters share their ids, so that an id names a counter. Spare room keeps updates off the indexes.
create sequence sale.counter_id;

-- The marketing layer and the extras, made from the campaign's limits. A null scope is "all".
create table sale.cap (
  id bigint primary key default nextval('sale.counter_id'),
  campaign_id bigint not null references sale.campaign,
  kind text not null,
  name text not null,
  room_type_ids bigint[],
  night date,
  unit text not null,
  quota integer not null,
  taken integer not null,
  constraint cap_taken_within_quota check (taken between 0 and quota)
) with (fillfactor = 50);
create index on sale.cap (campaign_id, night);

create table sale.channel_stock (
  id bigint primary key default nextval('sale.counter_id'),
  campaign_id bigint not null references sale.campaign,
  room_type_id bigint not null references stock.room_type,
  channel_id bigint not null references sale.channel,
  night date not null,
  quota integer not null,
  taken integer not null default 0,
  -- What the stock check has taken off sale, because the PMS does not have it.
  withheld integer not null default 0,
  by_hand boolean not null,
  unique (room_type_id, night, campaign_id, channel_id),
  constraint channel_taken_within_quota check (taken between 0 and quota)
) with (fillfactor = 50);
create index on sale.channel_stock (campaign_id);

-- What a PMS last said, in answer to a question asked at `asked_at`.
create table sale.pms_night (
  room_type_id bigint references stock.room_type,
  night date,
  available integer not null,
  asked_at timestamptz not null,
  is_short boolean not null default false,
  failed_at timestamptz,
  primary key (room_type_id, night)
);

create table sale.breaker (
  hotel_id bigint primary key references stock.hotel,
  tripped_at timestamptz not null,
  reopened_at timestamptz
);

-- No foreign keys: each would cost as much as the insert, and have every order lock its campaign's row.
-- Nothing that an order names is ever deleted, and the invariants check that it exists.
create table sale.room_order (
  id bigint generated always as identity primary key,
  campaign_id bigint not null,
  member_id bigint not null,
  channel_id bigint not null,
  room_type_id bigint not null,
  created_at timestamptz not null,
  -- When CREATING or PAYING times out. Later, since when the order has been waiting for the hotel.
  expires_at timestamptz not null,
  check_in date not null,
  check_out date not null,
  rooms integer not null,
  guests integer not null,
  -- How many cancelled orders the member had for this campaign and check-in date.
  attempt integer not null,
  rule_version integer not null,
  awaits_pms_word boolean not null,
  order_no text collate "C" not null unique,
  status text not null,
  kind text not null,
  total numeric(12, 2) not null,
  lines jsonb not null,
  extras jsonb not null,
  payment_method text,
  device_id text,
  remark text,
  score integer,
  fingerprint uuid,
  paid_at timestamptz,
  confirmed_at timestamptz,
  cancelled_at timestamptz,
  -- Set as soon as the order is to end, which may be before its payment is closed or its reservation cancelled.
  cancel_reason text,
  reservation text,
  looked_into_at timestamptz
);
create index on sale.room_order (member_id, check_in);
create index open_order on sale.room_order (status, expires_at) where status not in ('CONFIRMED', 'CANCELLED');
create index order_awaiting_pms on sale.room_order (room_type_id) where status = 'CREATING' and awaits_pms_word;
create index on sale.room_order (device_id, created_at) where device_id is not null;
create index on sale.room_order (confirmed_at) where confirmed_at is not null;
create index on sale.room_order (cancelled_at) where cancelled_at is not null;
create index live_test_order on sale.room_order (campaign_id) where kind = 'TEST' and status <> 'CANCELLED';

-- Money received, and its one refund. A payment that came late or second is not applied to its order.
create table sale.payment (
  id bigint generated always as identity primary key,
  order_id bigint not null references sale.room_order,
  method text not null check (method in ('ONLINE', 'MANUAL')),
  reference text not null,
  amount numeric(12, 2) not null,
  fee numeric(12, 2) not null,
  received_at timestamptz not null,
  is_applied boolean not null,
  refund_reason text,
  refund_due_at timestamptz,
  refunded_at timestamptz,
  refund_reference text,
  unique (order_id, method, reference),
  constraint unapplied_is_refunded check (is_applied or refund_due_at is not null),
  constraint refund_was_due check (refunded_at is null or refund_due_at is not null)
);
create unique index one_payment_applied on sale.payment (order_id) where is_applied;
create index on sale.payment (received_at);
create index on sale.payment (refunded_at) where refund_due_at is not null;

create table sale.waiter (
  id bigint generated always as identity primary key,
  campaign_id bigint not null references sale.campaign,
  room_type_id bigint not null,
  member_id bigint not null references sale.member,
  channel_id bigint not null references sale.channel,
  check_in date not null,
  check_out date not null,
  rooms integer not null,
  guests integer not null,
  payment_method text,
  device_id text,
  status text not null default 'WAITING',
  order_no text,
  joined_at timestamptz not null,
  -- Set after an offer that fell through.
  passed_over_until timestamptz
);
create index on sale.waiter (campaign_id, room_type_id, id) where status = 'WAITING';
create index on sale.waiter (member_id);

create table sale.blocked_fingerprint (
  fingerprint uuid primary key,
  reason text not null,
  blocked_at timestamptz not null
);

-- The latest refusal of each member.
create table sale.screening_refusal (
  campaign_id bigint references sale.campaign,
  member_id bigint references sale.member,
  score integer not null,
  fingerprint uuid,
  at timestamptz not null,
  primary key (campaign_id, member_id)
);

create table sale.complaint (
  id bigint generated always as identity primary key,
  order_id bigint not null references sale.room_order,
  campaign_id bigint not null references sale.campaign,
  text text not null,
  at timestamptz not null
);
create index on sale.complaint (campaign_id, id);
create index on sale.complaint (order_id);

-- A row per batch, for the live board. Unlogged, so that a batch of refusals does not wait for the disk.
create unlogged table sale.traffic (
  campaign_id bigint not null,
  at timestamptz not null,
  requests integer not null,
  placed integer not null,
  sold_out integer not null,
  priced integer not null,
  judging_us integer not null
);
create index on sale.traffic (at);

-- A quote or an order on its way through a batch. `n` is its place in the queue.
create type sale.request as (
  n integer,
  member_id bigint,
  token_version integer,
  channel_id bigint,
  check_in date,
  check_out date,
  rooms integer,
  guests integer,
  payment_method text,
  device_id text,
  expected_total numeric,
  quoted_at timestamptz,
  signals jsonb,
  remark text,
  request_id text,
  idempotency_key text,
  request_digest bytea,
  waiter_id bigint,
  -- The rest is filled in by sale.judge. A refusal is an error's name and then its values.
  refusal text[],
  earlier_reply text,
  rooms_left integer,
  attempt integer,
  order_no text,
  total numeric,
  lines jsonb,
  score integer,
  fingerprint uuid
);

create type sale.outcome as (n integer, refusal text[], reply text);
