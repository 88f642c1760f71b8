-- A token carries its account's version. After a restore, ids are given out again, so a version is a random number:
-- a token for an account that the dump lacks then fits no later one. Stored accounts keep theirs, and their tokens.
alter table core.app_user alter credential_version set default 1000000 + floor(random() * 2000000000);
alter table sale.member alter token_version set default 1000000 + floor(random() * 2000000000);
-- For the same reason.
alter table core.api_token alter id drop identity,
  alter id set default ('x' || left(md5(gen_random_uuid()::text), 15))::bit(60)::bigint;

-- Tokens that were signed out, of staff and of buyers, until they would have lapsed anyway.
create table core.ended_token (
  fingerprint bigint primary key,
  expires_at timestamptz not null
);
create index on core.ended_token (expires_at);

alter type sale.request add attribute token_fingerprint bigint;

-- Wrong passwords are counted for each client apart. `is_known` marks a client that has given the right one.
alter table core.login_failure
  add client_digest bytea not null default '',
  add is_known boolean not null default false,
  drop constraint login_failure_pkey,
  add primary key (username_digest, client_digest);

-- Whether the phone was a member's when its code was sent.
alter table sale.sign_in_code add to_member boolean not null default false;
