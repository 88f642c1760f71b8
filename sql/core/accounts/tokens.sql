-- API tokens for programs, and the ways in which any token ends.

call core.guard('core.api_token', 'Create one over REST, or call core.revoke_api_token.');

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
      ) order by t.created_at desc, t.id),
      (select count(*) from core.api_token))
    from (
      select * from core.api_token order by created_at desc, id
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) t
    join core.app_user u on u.id = t.user_id
  );
end $$;
call core.expose('core.list_api_tokens', '{SUPER_ADMIN}', 'List API tokens, newest first.');

create or replace function core.sign_out(p_actor_id bigint, p_fingerprint bigint, p_expires_at bigint) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'core.sign_out');
  perform core.end_token(p_fingerprint, p_expires_at);
  perform core.record(p_actor_id, 'SIGN_OUT', 'user', p_actor_id);
end $$;
call core.expose('core.sign_out', core.all_roles(), 'End the token that makes this request, on every instance.',
  p_server_only => true);

create or replace function core.rotate_signing_key(p_actor_id bigint) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'core.rotate_signing_key');
  perform core.lock('core:users', 0);
  update core.signing_key
  set secret = uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());
  update core.api_token set revoked_at = core.now() where revoked_at is null;
  -- Staff are out at once, before any instance has read the new key.
  update core.app_user set credential_version = default;
  perform core.record(p_actor_id, 'ROTATE_SIGNING_KEY', 'setting', 0);
end $$;
call core.expose('core.rotate_signing_key', '{SUPER_ADMIN}',
  'Replace the signing key, which ends every token: those of staff, programs and buyers.');
