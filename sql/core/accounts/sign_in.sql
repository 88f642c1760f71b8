-- Password sign-in.

call core.define_setting('core.session_lifetime', 'duration', '12h', 'How long a sign-in lasts.', '1min', '30d');

-- What the server needs to check a password; null for a name that cannot sign in.
create or replace function core.read_credentials(p_username text, p_client text = null) returns jsonb
language plpgsql volatile as $$
begin
  perform core.check_not_paused(p_username, p_client);
  return (
    select jsonb_build_object('userId', u.id, 'role', u.role, 'displayName', u.display_name, 'hash', p.hash,
      'credentialVersion', u.credential_version,
      'lifetimeSeconds', date_part('epoch', core.setting('core.session_lifetime')::interval)::bigint)
    from core.app_user u join core.password p on p.user_id = u.id
    where lower(u.username) = lower(core.trimmed(p_username)) and u.disabled_at is null
  );
end $$;
