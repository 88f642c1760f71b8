-- What is left to set up. Each step is worked out from the data, so it is done however it was done.

call core.define_setting('ops.skipped_setup', 'text', '',
  'The steps of the console''s set-up list that are not wanted here, parted by spaces.');

call core.define_terms(array[
  ['core.public_url', '对外网址', 'the public address'], ['fleet.company_name', '公司名称', 'the company''s name'],
  ['fleet.contact_phone', '联系电话', 'the contact phone'], ['ops.skipped_setup', '跳过的事项', 'which steps are skipped']
]);

-- A step's `value` is the setting that it fills in, and `skipping` is what ops.skipped_setup becomes to skip it.
create or replace function ops.read_setup(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_skipped constant text[] := string_to_array(core.setting('ops.skipped_setup'), ' ');
begin
  perform core.authorize(p_actor_id, 'ops.read_setup');
  return (
    select jsonb_build_object('leftCount', count(*) filter (where state = 'LEFT'),
      'publicUrl', core.setting('core.public_url'),
      'version', core.version('setting', '{0}'),
      'steps', jsonb_agg(jsonb_build_object('name', name, 'state', state,
        'value', case when is_done then value end,
        'skipping', array_to_string(v_skipped || name, ' ')) order by n))
    from (values
      (1, 'address', not core.links_are_local()),
      (2, 'company', core.trimmed(core.setting('fleet.company_name')) is not null),
      (3, 'phone', core.trimmed(core.setting('fleet.contact_phone')) is not null),
      (4, 'staff', exists (select from core.app_user where role <> 'SUPER_ADMIN' and disabled_at is null)),
      (5, 'hotels', exists (select from stock.calendar)),
      (6, 'alerts', outbox.has_partner('webhook.alerts') or outbox.has_partner('email')),
      (7, 'sms', outbox.has_partner('sms')),
      (8, 'payment', outbox.has_partner('payment')),
      -- Only a person knows whether a copy leaves this machine.
      (9, 'backups', false)
    ) steps (n, name, is_done), lateral (
      select case when is_done then 'DONE' when name = any (v_skipped) then 'SKIPPED' else 'LEFT' end,
        case name when 'address' then core.setting('core.public_url')
          when 'company' then core.setting('fleet.company_name')
          when 'phone' then core.setting('fleet.contact_phone') end
    ) judged (state, value));
end $$;
call core.expose('ops.read_setup', '{SUPER_ADMIN}', 'List what is left to set up.');
