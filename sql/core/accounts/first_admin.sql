-- The first administrator, made through a link that `serve` prints. Only a link's digest is kept, so each start prints
-- another, and all of them end when one is used.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (100003, 'FIRST_ADMIN_LINK_LAPSED', false, '链接已使用或已过期。已有管理员请直接登录;否则重启服务,会打印新的链接',
    'This link is used or has expired. Sign in if there is an administrator; else restart the service for a new link');

create or replace function core.has_admin() returns boolean
language sql stable as $$
  select exists (
    select from core.app_user u join core.password p on p.user_id = u.id
    where u.role = 'SUPER_ADMIN' and u.disabled_at is null and u.id <> core.system_actor())
$$;

-- The token of a new link; null if there is an administrator.
create or replace function core.new_first_admin_link() returns text
language plpgsql volatile as $$
declare
  v_token constant text := replace(gen_random_uuid()::text || gen_random_uuid(), '-', '');
  v_now constant timestamptz := core.now();
  v_has_admin constant boolean := core.has_admin();
begin
  delete from core.first_admin_link where v_has_admin or expires_at <= v_now;
  if v_has_admin then
    return null;
  end if;
  insert into core.first_admin_link (token_digest, expires_at)
  values (sha256(convert_to(v_token, 'UTF8')), v_now + interval '24 hours');
  return v_token;
end $$;

create or replace function core.check_first_admin_link(p_token text) returns jsonb
language plpgsql stable as $$
begin
  if core.has_admin() or not exists (
    select from core.first_admin_link
    where token_digest = sha256(convert_to(p_token, 'UTF8')) and expires_at > core.now()
  ) then
    perform core.fail('FIRST_ADMIN_LINK_LAPSED');
  end if;
  return 'true';
end $$;

-- `p_public_url` is where its holder reached the service. The link vouches for it, as no Host header could.
create or replace function core.create_first_admin(
  p_token text, p_username text, p_display_name text, p_password_hash text, p_public_url text
) returns jsonb
language plpgsql volatile as $$
declare
  v_url constant text := rtrim(core.trimmed(p_public_url), '/');
  v_user jsonb;
begin
  perform core.begin_command(core.system_actor(), 'core.create_first_admin');
  -- A stranger never gets to wait for the lock.
  perform core.check_first_admin_link(p_token);
  perform core.lock('core:users', 0);
  perform core.check_first_admin_link(p_token);

  v_user := core.create_user(core.system_actor(), p_username, p_display_name, 'SUPER_ADMIN',
    core.required(p_password_hash, 'password'));
  delete from core.first_admin_link;
  -- An address that was set on purpose stays, and one through a tunnel is no better than the listening address.
  perform core.set_setting((v_user ->> 'userId')::bigint, name, v_url) from core.setting
  where name = 'core.public_url' and chosen_value is null and not core.is_loopback(v_url);
  return v_user;
end $$;
call core.expose('core.create_first_admin', '{}', 'Create the first administrator, with the link that `serve` printed.',
  p_server_only => true);
