create schema outbox;

-- Declared in sql/ by the domain that sends it. Only the pause is state.
create table outbox.kind (
  name text primary key,
  action text not null check (action in ('message', 'email', 'webhook', 'availability', 'reserve',
    'cancel_reservation', 'open_payment', 'close_payment', 'refund')),
  title_zh text not null,
  subject_kind text not null,
  roles text[] not null,
  still_wanted text,
  on_news text,
  refusal_is_final boolean not null,
  retry_budget integer,
  retry_base interval,
  paused_at timestamptz,
  pause_reason text
);

-- What the running instances have in their configuration files. No address and no secret is here.
create table outbox.partner (
  name text primary key,
  adapter text not null,
  seen_at timestamptz not null
);

-- When a vendor that limits its callers may next be called, by any instance.
create table outbox.pace (
  name text primary key,
  next_at timestamptz not null
);

-- No foreign key to the kind: checking it would have every order of a rush lock one row.
create table outbox.event (
  id bigint generated always as identity primary key,
  kind text not null,
  subject_id bigint not null,
  occurrence text not null,
  partner text not null,
  key text not null,
  parent_id bigint,
  payload jsonb,
  amount numeric(12, 2),
  status text not null default 'PENDING' check (status in ('PENDING', 'PROCESSING', 'SUCCESS', 'QUARANTINED')),
  -- Once UNKNOWN it stays so, through later tries too, until there is proof either way.
  outcome text check (outcome in ('ACCEPTED', 'REFUSED', 'NOT_SENT', 'UNKNOWN')),
  reply jsonb,
  -- Whether the money of an accepted payment or refund has moved.
  completion text check (completion in ('AWAITED', 'COMPLETED', 'ABORTED', 'DISPUTED')),
  -- PENDING: the next try. PROCESSING: the end of the lease. Otherwise: the next look-up.
  due_at timestamptz,
  -- Also the lease's token: a result names the try that it belongs to.
  tries integer not null default 0,
  retry_count integer not null default 0,
  -- These three are what the budget counts. A manual retry of a quarantined event resets them.
  failures integer not null default 0,
  lookups integer not null default 0,
  exhausted boolean not null default false,
  last_error text,
  created_at timestamptz not null,
  last_tried_at timestamptz,
  accepted_at timestamptz,
  withdrawn_at timestamptz,
  ended_at timestamptz,
  last_replay_attempt_id text,
  last_replay_reason text,
  last_replayed_by bigint,
  last_replayed_at timestamptz,
  constraint one_event_per_subject_and_action unique (subject_id, kind, occurrence),
  constraint queued_or_leased_is_due check (status not in ('PENDING', 'PROCESSING') or due_at is not null),
  constraint accepted_has_its_time check ((outcome is not distinct from 'ACCEPTED') = (accepted_at is not null)),
  constraint accepted_is_never_sent_again check (accepted_at is null or status = 'SUCCESS'),
  constraint withdrawn_is_never_queued check (withdrawn_at is null or status <> 'PENDING'),
  constraint only_success_ends check (ended_at is null or status = 'SUCCESS')
) with (autovacuum_vacuum_scale_factor = 0.02);
create index event_open on outbox.event (status, partner, kind, due_at) where ended_at is null;
create index event_to_prune on outbox.event (ended_at) where ended_at is not null and payload is not null;

create table outbox.attempt (
  event_id bigint not null,
  id bigint generated always as identity,
  at timestamptz not null,
  step text not null check (step in ('SEND', 'LATE_REPLY', 'LOOK_UP', 'CALLBACK', 'PERSON')),
  result text not null,
  note text,
  primary key (event_id, id)
);

-- An enqueue that the unique key stopped.
create table outbox.duplicate (
  id bigint generated always as identity primary key,
  kind text not null,
  event_id bigint not null,
  at timestamptz not null
);

-- What an event's domain has yet to hear. A row is deleted in the transaction that runs its hook.
create table outbox.news (
  id bigint generated always as identity primary key,
  event_id bigint not null,
  subject_kind text not null,
  subject_id bigint not null,
  news text not null,
  due_at timestamptz not null,
  failures integer not null default 0
);
create index on outbox.news (subject_id, subject_kind, id);

create table outbox.job (
  name text primary key,
  every interval not null,
  description text not null,
  due_at timestamptz not null,
  succeeded_at timestamptz,
  failures integer not null default 0,
  last_error text
);

create table outbox.anomaly_type (
  name text primary key,
  severity text not null check (severity in ('CRITICAL', 'WARNING', 'HYGIENE')),
  title_zh text not null,
  advice_zh text not null,
  roles text[] not null,
  outcomes text[] not null,
  alerts boolean not null,
  on_settle text
);

create table outbox.subject_kind (
  name text primary key,
  describe text not null
);

create table outbox.anomaly (
  id bigint generated always as identity primary key,
  type text not null,
  subject_kind text not null,
  subject_id bigint not null,
  detail_key text not null,
  event_id bigint,
  severity text not null,
  roles text[] not null,
  tier text not null check (tier in ('REPLAY', 'ALERT', 'MANUAL')),
  evidence jsonb not null,
  amount numeric(12, 2),
  occurrences integer not null default 1,
  opened_at timestamptz not null,
  alerted_at timestamptz,
  owner_id bigint references core.app_user,
  resolved_at timestamptz,
  resolved_by bigint,
  resolution text,
  resolution_reason text,
  constraint resolved_has_a_resolution check ((resolved_at is null) = (resolution is null))
);
create unique index same_trouble_one_row on outbox.anomaly (subject_id, type, subject_kind, detail_key)
  where resolved_at is null;
create index on outbox.anomaly (event_id) where event_id is not null;
