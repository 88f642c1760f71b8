-- The address at the start of every link that is sent out.

-- Its default is where the service last listened, which an upgrade leaves as it is.
do $$
declare
  v_default constant text := (select default_value from core.setting where name = 'core.public_url');
begin
  call core.define_setting('core.public_url', 'url', coalesce(v_default, 'http://127.0.0.1:8080'),
    'Where drivers, hotels and buyers reach this service, with no path: the start of every link sent to them. '
    'The default follows the listening address.');
end $$;

create or replace function core.note_listening(p_url text) returns void
language sql volatile set search_path = holdfast_command as $$
  update core.setting set default_value = p_url where name = 'core.public_url' and default_value <> p_url
$$;

create or replace function core.is_loopback(p_url text) returns boolean
language sql immutable as $$
  select p_url ~* '^https?://(127(\.[0-9]+){3}|0\.0\.0\.0|([^/:]+\.)?localhost|\[::1?\])(:[0-9]+)?$'
$$;

-- Whether links open only on this machine or inside its own network, and so not on a hotel's or a driver's phone.
create or replace function core.links_are_local() returns boolean
language sql stable as $$
  select core.is_loopback(url)
    or url ~* '^https?://((10\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))(\.[0-9]+){2}|\[f[cde].*\])(:[0-9]+)?$'
  from core.setting('core.public_url') url
$$;
