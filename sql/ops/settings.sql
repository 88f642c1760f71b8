create or replace function ops.set_setting(p_name text, p_value text) returns void
language sql volatile as $$
  select core.set_setting(core.system_actor(), p_name, p_value)
$$;
comment on function ops.set_setting is 'Change a business setting, audited and live on every instance at once.';

create or replace view ops.settings as
select name, coalesce(chosen_value, default_value) as value, default_value, description from core.setting order by name;
comment on view ops.settings is 'The business settings.';
