create schema core;
create schema ops;

-- Which revision of sql/ is installed. One row.
create table core.installed_rules (
  only_row boolean primary key default true check (only_row),
  revision bigint not null,
  checksum text not null
);
insert into core.installed_rules (revision, checksum) values (0, '');

-- The next three tables are filled from sql/, beside the rules that use their rows.
create table core.error (
  name text primary key,
  code integer not null,
  retryable boolean not null,
  message_zh text not null,
  message_en text not null
);

create table core.operation (
  name text primary key,
  roles text[] not null,
  refusal_by_role jsonb not null,
  writes boolean not null,
  summary text not null
);

create table core.transition (
  machine text,
  from_state text,
  event text,
  to_state text not null,
  primary key (machine, from_state, event)
);

create table core.setting (
  name text primary key,
  kind text not null check (kind in ('duration', 'integer', 'boolean', 'time_zone', 'url', 'text')),
  default_value text not null,
  chosen_value text,
  least_value text,
  greatest_value text,
  description text not null
);

create table core.role (name text primary key);
insert into core.role values
  ('SUPER_ADMIN'), ('HOUSE_COORDINATOR'), ('HOUSE_LEAD'), ('ORDER_ENTRY'), ('VEHICLE_MANAGER'), ('REVENUE_MANAGER'),
  ('FINANCE');

create table core.app_user (
  id bigint generated always as identity primary key,
  username text not null,
  display_name text not null,
  role text not null references core.role,
  -- A token carries the version that it was issued under, so raising it revokes them all.
  credential_version integer not null default 1,
  created_at timestamptz not null default now(),
  disabled_at timestamptz
);
create unique index app_user_username on core.app_user (lower(username));

-- Acts for the command line and for workers. It has no password, so nobody can sign in as it.
insert into core.app_user (id, username, display_name, role) overriding system value
values (0, 'system', '系统', 'SUPER_ADMIN');

-- Secrets have tables of their own, so that a reader can be granted all the others.
create table core.password (
  user_id bigint primary key references core.app_user,
  hash text not null
);

create table core.signing_key (
  only_row boolean primary key default true check (only_row),
  secret bytea not null
);
insert into core.signing_key (secret) values (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
  || uuid_send(gen_random_uuid()));

create table core.api_token (
  id bigint generated always as identity primary key,
  user_id bigint not null references core.app_user,
  name text not null,
  credential_version integer not null,
  created_at timestamptz not null,
  revoked_at timestamptz
);

-- Keyed by a digest of the name tried: people type passwords into the name field.
create table core.login_failure (
  username_digest bytea primary key,
  failures integer not null,
  last_at timestamptz not null
);
create index on core.login_failure (last_at);

create table core.stored_reply (
  -- A staff account's id, or a sale member's negated.
  user_id bigint,
  idempotency_key text,
  request_digest bytea not null,
  reply text not null,
  stored_at timestamptz not null,
  primary key (user_id, idempotency_key)
);
create index on core.stored_reply (stored_at);

-- The two logs have no foreign key to the actor: checking it would have every command of one user lock one row.
create table core.audit (
  id bigint generated always as identity primary key,
  at timestamptz not null,
  actor_id bigint not null,
  op_type text not null,
  subject_kind text not null,
  subject_id bigint not null,
  detail jsonb not null,
  request_id text
);
create index on core.audit (subject_id, subject_kind, at);

create table core.transition_log (
  id bigint generated always as identity primary key,
  at timestamptz not null,
  actor_id bigint,
  machine text not null,
  subject_id bigint not null,
  from_state text not null,
  to_state text not null
);
create index on core.transition_log (subject_id, machine);
