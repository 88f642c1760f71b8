-- What the server wraps around an operation, in the same statement: revocation and Idempotency-Key.

-- `p_waited_ms` is null on a first try.
create or replace function core.note_waited(p_waited_ms integer) returns text
language sql volatile as $$
  select set_config('holdfast.waited_ms', coalesce(p_waited_ms::text, 'first try'), true)
$$;

-- `p_expires_at` is the token's own, in seconds since 1970, and null for one that never lapses. An entry outlives it by
-- a day, in case a clock is fast.
create or replace function core.end_token(p_fingerprint bigint, p_expires_at bigint) returns void
language sql volatile as $$
  insert into core.ended_token (fingerprint, expires_at)
  values (p_fingerprint, coalesce(to_timestamp(p_expires_at), 'infinity')) on conflict do nothing;
  delete from core.ended_token where ctid = any (array(
    select ctid from core.ended_token where expires_at < now() - interval '1 day' limit 2 for update skip locked));
$$;

-- Returns the actor of a token whose signature the server has checked. No request acts as the system.
create or replace function core.begin_request(
  p_user_id bigint, p_credential_version integer, p_api_token_id bigint, p_request_id text, p_waited_ms integer,
  p_fingerprint bigint = null
) returns bigint
language plpgsql volatile as $$
begin
  perform set_config('holdfast.request_id', p_request_id, true), core.note_waited(p_waited_ms),
    set_config('holdfast.waited_for_key', 'off', true)
  from core.app_user
  where id = p_user_id and credential_version = p_credential_version and disabled_at is null
    and id <> core.system_actor() and not exists (select from core.ended_token where fingerprint = p_fingerprint);
  if not found then
    perform core.fail('NOT_SIGNED_IN');
  end if;

  if p_api_token_id is not null then
    perform from core.api_token where id = p_api_token_id and user_id = p_user_id and revoked_at is null;
    if not found then
      perform core.fail('NOT_SIGNED_IN');
    end if;
  end if;
  return p_user_id;
end $$;

create or replace function core.reply_lifetime() returns interval
language sql immutable as $$
  select interval '24 hours'
$$;

-- The reply stored under a key, or null if the command is to run. The key stays locked, so a duplicate waits here.
create or replace function core.recall_under_lock(p_actor_id bigint, p_key text, p_request_digest bytea) returns text
language plpgsql volatile as $$
declare
  v_stored core.stored_reply;
begin
  perform core.required_text(p_key, 'Idempotency-Key', 255);
  perform core.lock('core:reply:' || p_key, p_actor_id);
  -- The command's deadline has to count this wait too.
  if not core.is_first_try() then
    perform core.note_waited(core.lock_wait_ms() - core.wait_left_ms()),
      set_config('holdfast.waited_for_key', 'on', true);
  end if;

  select * into v_stored from core.stored_reply
  where user_id = p_actor_id and idempotency_key = p_key and stored_at > core.now() - core.reply_lifetime();
  if v_stored.request_digest <> p_request_digest then
    perform core.fail('IDEMPOTENCY_KEY_REUSED');
  end if;
  return v_stored.reply;
end $$;

create or replace function core.recall_reply(p_actor_id bigint, p_operation text, p_key text, p_request_digest bytea)
returns text
language plpgsql volatile as $$
begin
  perform core.authorize(p_actor_id, p_operation);
  return core.recall_under_lock(p_actor_id, p_key, p_request_digest);
end $$;

create or replace function core.store_reply(p_actor_id bigint, p_key text, p_request_digest bytea, p_reply text)
returns text
language plpgsql volatile set enable_seqscan = off as $$
declare
  v_now constant timestamptz := core.now();
  v_reply constant text := coalesce(p_reply, '');
begin
  insert into core.stored_reply (user_id, idempotency_key, request_digest, reply, stored_at)
  values (p_actor_id, p_key, p_request_digest, v_reply, v_now)
  on conflict (user_id, idempotency_key) do update
  set (request_digest, reply, stored_at) = (p_request_digest, v_reply, v_now);

  -- Each new reply takes two lapsed ones away, so the table needs no sweeper.
  delete from core.stored_reply where ctid = any (array(
    select ctid from core.stored_reply where stored_at <= v_now - core.reply_lifetime()
    order by stored_at limit 2 for update skip locked));
  return v_reply;
end $$;
