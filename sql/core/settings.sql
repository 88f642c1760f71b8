-- Business settings. They are read from the table at each use, so a change is live on every instance at once.

call core.guard('core.setting', 'Call ops.set_setting.');

create or replace procedure core.define_setting(
  p_name text, p_kind text, p_default text, p_description text, p_least text = null, p_greatest text = null
)
language sql set search_path = holdfast_command as $$
  insert into core.setting (name, kind, default_value, description, least_value, greatest_value)
  values (p_name, p_kind, p_default, p_description, p_least, p_greatest)
  on conflict (name) do update
  set (kind, default_value, description, least_value, greatest_value)
    = (p_kind, p_default, p_description, p_least, p_greatest)
$$;

call core.define_setting('core.time_zone', 'time_zone', 'Asia/Shanghai', 'The time zone of business dates.');

create or replace function core.setting(p_name text) returns text
language plpgsql stable as $$
declare
  v_value text;
begin
  select coalesce(chosen_value, default_value) into strict v_value from core.setting where name = p_name;
  return v_value;
end $$;

create or replace function core.setting_accepts(p_setting core.setting, p_value text) returns boolean
language plpgsql stable as $$
begin
  case p_setting.kind
    when 'duration' then
      -- PostgreSQL would read a bare number as seconds, where the writer may have meant milliseconds.
      return p_value ~ '[a-z:]|^0$'
        and p_value::interval between p_setting.least_value::interval and p_setting.greatest_value::interval;
    when 'integer' then
      return p_value::integer between p_setting.least_value::integer and p_setting.greatest_value::integer;
    when 'boolean' then
      return p_value::boolean is not null;
    when 'time_zone' then
      return exists (select from pg_timezone_names where name = p_value);
    when 'url' then
      return p_value ~ '^https?://[^/?#\s]+$';
    when 'text' then
      return true;
  end case;
exception when data_exception then
  return false;
end $$;

-- The settings are one audit subject, and each is a field of it.
create or replace function core.set_setting(p_actor_id bigint, p_name text, p_value text, p_version text = null)
returns void
language plpgsql volatile as $$
declare
  v_setting core.setting;
  v_before text;
begin
  perform core.begin_command(p_actor_id, 'core.set_setting');
  perform core.required(p_name, 'name'), core.text_up_to(core.required(p_value, 'value'), 'value', 1000);
  perform core.lock('core:settings', 0);

  select * into v_setting from core.setting where name = p_name;
  -- An address that is copied from a browser ends in a slash.
  p_value := case v_setting.kind when 'url' then rtrim(p_value, '/') else p_value end;
  if v_setting.name is null then
    perform core.fail('NOT_FOUND', 'setting', p_name);
  elsif not core.setting_accepts(v_setting, p_value) then
    perform core.fail('SETTING_INVALID', p_name,
      concat_ws(' ', v_setting.kind, v_setting.least_value || '..' || v_setting.greatest_value));
  end if;
  perform core.check_version('setting', 0, p_version, array[p_name]);
  v_before := core.setting(p_name);

  update core.setting set chosen_value = p_value where name = p_name;
  perform core.record(p_actor_id, 'SET_SETTING', 'setting', 0, jsonb_build_object(
    'name', p_name, 'from', v_before, 'to', p_value, 'databaseUser', session_user)
    || core.changes(jsonb_build_object(p_name, v_before), jsonb_build_object(p_name, p_value)));
end $$;
call core.expose('core.set_setting', '{SUPER_ADMIN}', 'Change a business setting, on every instance at once.');

create or replace function core.list_settings(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'core.list_settings');
  return (
    select jsonb_agg(jsonb_build_object(
      'name', name, 'kind', kind, 'value', coalesce(chosen_value, default_value), 'default', default_value,
      'description', description, 'version', (select core.version('setting', '{0}'))) order by name)
    from core.setting
  );
end $$;
call core.expose('core.list_settings', '{SUPER_ADMIN}', 'List the business settings.');

-- Now. From here to the end of the transaction, instants are written in the business time zone.
create or replace function core.local_now() returns timestamptz
language sql volatile as $$
  select core.now() from set_config('TimeZone', core.setting('core.time_zone'), true)
$$;
