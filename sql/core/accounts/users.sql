-- Staff accounts. Passwords are hashed by the server; SQL only ever sees the hash.
-- Setting `credential_version` to its default draws a new one, which ends the account's tokens.

call core.guard('core.app_user', 'Call core.create_user, core.update_user, core.disable_user or core.enable_user.');
call core.guard('core.password', 'Run `holdfast user password`.');
call core.define_terms(array[['displayName', '姓名', 'the name'], ['role', '角色', 'the role']]);

create or replace function core.display_name(p_user_id bigint) returns text
language sql stable as $$
  select display_name from core.app_user where id = p_user_id
$$;

-- One lock for all accounts: changes are rare, and two administrators must not disable each other at once.
-- So the actor is authorized again once it is won.
create or replace function core.lock_user(p_actor_id bigint, p_operation text, p_user_id bigint) returns core.app_user
language plpgsql volatile as $$
declare
  v_user core.app_user;
begin
  perform core.lock('core:users', 0);
  perform core.authorize(p_actor_id, p_operation);
  select * into v_user from core.app_user where id = p_user_id and id <> core.system_actor();
  if not found then
    perform core.fail('NOT_FOUND', 'userId', p_user_id::text);
  end if;
  return v_user;
end $$;

-- A field check, so that a password given by mistake is never stored.
create or replace function core.password_hash(p_value text) returns text
language sql volatile as $$
  select case when not starts_with(p_value, '$argon2') then core.fail('FIELD_MALFORMED', 'passwordHash')
    else p_value end
$$;

create or replace function core.create_user(
  p_actor_id bigint, p_username text, p_display_name text, p_role text, p_password_hash text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_username text;
  v_user_id bigint;
begin
  perform core.begin_command(p_actor_id, 'core.create_user');
  v_username := core.required_text(p_username, 'username', 64);
  perform core.lock('core:users', 0);

  insert into core.app_user (username, display_name, role, created_at)
  values (v_username, core.required_text(coalesce(p_display_name, v_username), 'displayName', 64),
    core.one_of(core.required(p_role, 'role'), 'role', core.all_roles()), core.now())
  on conflict do nothing
  returning id into v_user_id;
  if not found then
    perform core.fail('USERNAME_TAKEN', v_username);
  end if;

  insert into core.password (user_id, hash)
  select v_user_id, core.password_hash(p_password_hash) where p_password_hash is not null;
  perform core.record(p_actor_id, 'CREATE_USER', 'user', v_user_id, jsonb_build_object('role', p_role));
  return jsonb_build_object('userId', v_user_id);
end $$;
call core.expose('core.create_user', '{SUPER_ADMIN}', 'Create a staff account.');

create or replace function core.update_user(
  p_actor_id bigint, p_user_id bigint, p_display_name text = null, p_role text = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_user core.app_user;
  v_after core.app_user;
  v_fields text[];
  v_role text;
begin
  perform core.begin_command(p_actor_id, 'core.update_user');
  perform core.one_of(p_role, 'role', core.all_roles());
  v_fields := core.edited(jsonb_build_object('displayName', p_display_name, 'role', p_role));
  v_user := core.lock_user(p_actor_id, 'core.update_user', p_user_id);
  perform core.check_version('user', p_user_id, p_version, v_fields);
  v_role := coalesce(p_role, v_user.role);
  if p_user_id = p_actor_id and v_role <> v_user.role then
    perform core.fail('OWN_ACCESS');
  end if;

  update core.app_user
  set display_name = core.required_text(coalesce(p_display_name, display_name), 'displayName', 64),
    role = v_role
  where id = p_user_id returning * into v_after;
  update core.app_user set credential_version = default where id = p_user_id and v_role <> v_user.role;
  perform core.record(p_actor_id, 'UPDATE_USER', 'user', p_user_id,
    jsonb_build_object('fromRole', v_user.role, 'toRole', v_role)
    || core.changes(core.user_json(v_user), core.user_json(v_after)));
end $$;
call core.expose('core.update_user', '{SUPER_ADMIN}', 'Rename an account or change its role, which signs it out.');

create or replace function core.disable_user(p_actor_id bigint, p_user_id bigint) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'core.disable_user');
  perform core.lock_user(p_actor_id, 'core.disable_user', p_user_id);
  if p_user_id = p_actor_id then
    perform core.fail('OWN_ACCESS');
  end if;
  update core.app_user set disabled_at = core.now(), credential_version = default
  where id = p_user_id and disabled_at is null;
  perform core.record(p_actor_id, 'DISABLE_USER', 'user', p_user_id);
end $$;
call core.expose('core.disable_user', '{SUPER_ADMIN}', 'Disable an account, and end all its tokens for good.');

create or replace function core.enable_user(p_actor_id bigint, p_user_id bigint) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'core.enable_user');
  perform core.lock_user(p_actor_id, 'core.enable_user', p_user_id);
  update core.app_user set disabled_at = null where id = p_user_id;
  perform core.forgive_guesses(p_user_id);
  perform core.record(p_actor_id, 'ENABLE_USER', 'user', p_user_id);
end $$;
call core.expose('core.enable_user', '{SUPER_ADMIN}', 'Let a disabled account sign in again.');

create or replace function core.store_password(p_actor_id bigint, p_operation text, p_user_id bigint, p_hash text)
returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, p_operation);
  perform core.lock_user(p_actor_id, p_operation, p_user_id);
  insert into core.password (user_id, hash) values (p_user_id, core.password_hash(core.required(p_hash, 'password')))
  on conflict (user_id) do update set hash = excluded.hash;
  update core.app_user set credential_version = default where id = p_user_id;
  perform core.forgive_guesses(p_user_id);
  perform core.record(p_actor_id, 'SET_PASSWORD', 'user', p_user_id);
end $$;

create or replace function core.set_password(p_actor_id bigint, p_user_id bigint, p_password_hash text) returns void
language sql volatile as $$
  select core.store_password(p_actor_id, 'core.set_password', p_user_id, p_password_hash)
$$;
call core.expose('core.set_password', '{SUPER_ADMIN}', 'Set an account''s password, which ends all its tokens.',
  p_server_only => true);

create or replace function core.change_password(p_actor_id bigint, p_password_hash text) returns void
language sql volatile as $$
  select core.store_password(p_actor_id, 'core.change_password', p_actor_id, p_password_hash)
$$;
call core.expose('core.change_password', core.all_roles(), 'Change your own password, which ends all your tokens.',
  p_server_only => true);

create or replace function core.user_json(p_user core.app_user) returns jsonb
language sql stable as $$
  select jsonb_build_object('userId', p_user.id, 'username', p_user.username, 'displayName', p_user.display_name,
    'role', p_user.role, 'disabled', p_user.disabled_at is not null,
    'version', core.version('user', array[p_user.id]))
$$;

create or replace function core.read_own_user(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'core.read_own_user');
  return (select core.user_json(u) from core.app_user u where u.id = p_actor_id);
end $$;
call core.expose('core.read_own_user', core.all_roles(), 'Read your own account.');

create or replace function core.list_users(
  p_actor_id bigint, p_keyword text = null, p_role text = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'core.list_users');
  return (
    with matching as (
      select u.id, u from core.app_user u
      where u.id <> core.system_actor() and core.mentions(u.username || ' ' || u.display_name, p_keyword)
        and (p_role is null or u.role = p_role)
    )
    select core.page(jsonb_agg(core.user_json(u) order by id), (select count(*) from matching))
    from (
      select * from matching order by id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('core.list_users', '{SUPER_ADMIN}', 'List staff accounts.');
