-- Password sign-in, and API tokens for programs.

call core.guard('core.api_token', 'Create one over REST, or call core.revoke_api_token.');

call core.define_setting('core.session_lifetime', 'duration', '12h', 'How long a sign-in lasts.', '1min', '30d');

create or replace function core.username_digest(p_username text) returns bytea
language sql stable as $$
  select sha256(convert_to(lower(coalesce(core.trimmed(p_username), '')), 'UTF8'))
$$;

-- What the server needs to check a password; null for a name that cannot sign in.
-- Five wrong guesses at a name, known or not, are free. Each further one doubles a pause, up to five minutes.
create or replace function core.read_credentials(p_username text) returns jsonb
language plpgsql volatile as $$
declare
  v_pause interval;
begin
  select last_at + make_interval(secs => least(2 ^ least(failures - 4, 9), 300)) - core.now() into v_pause
  from core.login_failure where username_digest = core.username_digest(p_username) and failures >= 5;
  if v_pause > '0' then
    perform core.fail('TOO_MANY_GUESSES', ceil(date_part('epoch', v_pause))::text);
  end if;

  return (
    select jsonb_build_object('userId', u.id, 'role', u.role, 'displayName', u.display_name, 'hash', p.hash,
      'credentialVersion', u.credential_version,
      'lifetimeSeconds', date_part('epoch', core.setting('core.session_lifetime')::interval)::bigint)
    from core.app_user u join core.password p on p.user_id = u.id
    where lower(u.username) = lower(core.trimmed(p_username)) and u.disabled_at is null
  );
end $$;

create or replace function core.record_wrong_password(p_username text) returns void
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_forgotten_before constant timestamptz := v_now - interval '1 day';
begin
  insert into core.login_failure as f (username_digest, failures, last_at)
  values (core.username_digest(p_username), 1, v_now)
  on conflict (username_digest) do update
  set failures = case when f.last_at < v_forgotten_before then 1 else f.failures + 1 end, last_at = v_now;

  delete from core.login_failure where ctid = any (array(
    select ctid from core.login_failure where last_at < v_forgotten_before limit 2 for update skip locked));
end $$;

create or replace function core.record_right_password(p_username text, p_user_id bigint) returns void
language plpgsql volatile as $$
begin
  delete from core.login_failure where username_digest = core.username_digest(p_username);
  perform core.record(p_user_id, 'SIGN_IN', 'user', p_user_id);
end $$;

-- Returns the claims; the server signs them. A token acts as its user, so give each program an account of its own.
create or replace function core.create_api_token(p_actor_id bigint, p_user_id bigint, p_name text) returns jsonb
language plpgsql volatile as $$
declare
  v_user core.app_user;
  v_token_id bigint;
begin
  perform core.begin_command(p_actor_id, 'core.create_api_token');
  v_user := core.lock_user(p_actor_id, 'core.create_api_token', coalesce(p_user_id, p_actor_id));

  insert into core.api_token (user_id, name, credential_version, created_at)
  values (v_user.id, core.required_text(p_name, 'name', 100), v_user.credential_version, core.now())
  returning id into v_token_id;
  perform core.record(p_actor_id, 'CREATE_API_TOKEN', 'user', v_user.id, jsonb_build_object('tokenId', v_token_id));
  return jsonb_build_object('tokenId', v_token_id, 'userId', v_user.id, 'credentialVersion', v_user.credential_version);
end $$;
call core.expose('core.create_api_token', '{SUPER_ADMIN}', 'Create a token that acts as a user until it is revoked.',
  p_server_only => true);

create or replace function core.revoke_api_token(p_actor_id bigint, p_token_id bigint) returns void
language plpgsql volatile as $$
declare
  v_user_id bigint;
begin
  perform core.begin_command(p_actor_id, 'core.revoke_api_token');
  perform core.lock('core:users', 0);
  update core.api_token set revoked_at = coalesce(revoked_at, core.now()) where id = p_token_id
  returning user_id into v_user_id;
  if not found then
    perform core.fail('NOT_FOUND', 'tokenId', p_token_id::text);
  end if;
  perform core.record(p_actor_id, 'REVOKE_API_TOKEN', 'user', v_user_id, jsonb_build_object('tokenId', p_token_id));
end $$;
call core.expose('core.revoke_api_token', '{SUPER_ADMIN}', 'Revoke an API token.');

create or replace function core.list_api_tokens(p_actor_id bigint, p_page integer = null, p_page_size integer = null)
returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'core.list_api_tokens');
  return (
    select core.page(
      jsonb_agg(jsonb_build_object(
        'tokenId', t.id, 'name', t.name, 'userId', u.id, 'displayName', u.display_name, 'createdAt', t.created_at,
        'active', t.revoked_at is null and u.disabled_at is null and t.credential_version = u.credential_version
      ) order by t.id desc),
      (select count(*) from core.api_token))
    from (
      select * from core.api_token order by id desc
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) t
    join core.app_user u on u.id = t.user_id
  );
end $$;
call core.expose('core.list_api_tokens', '{SUPER_ADMIN}', 'List API tokens, newest first.');
