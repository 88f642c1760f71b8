-- Read-only access for people in psql.

create or replace function ops.admit_reader(p_role regrole) returns void
language plpgsql volatile as $$
declare
  v_schemas constant name[] := '{core,outbox,stock,house,fleet,sale,ops}';
  -- With any of these a reader could sign in as somebody else. Payloads hold links and sign-in codes.
  v_secret_tables constant text[] :=
    '{core.password,core.signing_key,core.stored_reply,house.inquiry_token,sale.sign_in_code}';
  v_secret_columns constant text[] := '{outbox.event.payload}';
  v_table text;
  v_columns text;
  v_is_whole boolean;
begin
  execute format('grant usage on schema %s to %s', array_to_string(v_schemas, ', '), p_role);
  for v_table, v_columns, v_is_whole in
    select name, string_agg(quote_ident(attname), ', ') filter (where is_open), bool_and(is_open)
    from pg_class c
    join pg_namespace n on n.oid = c.relnamespace
    join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
    cross join format('%I.%I', n.nspname, c.relname) name
    cross join lateral (select name || '.' || attname <> all (v_secret_columns)) openness (is_open)
    where n.nspname = any (v_schemas) and c.relkind in ('r', 'v') and name <> all (v_secret_tables)
    group by name
  loop
    execute format('grant select %s on %s to %s',
      case when not v_is_whole then '(' || v_columns || ')' end, v_table, p_role);
  end loop;
end $$;
comment on function ops.admit_reader is
  'Let a database role read every table and view but the secrets, now and after each upgrade.';

-- An upgrade may have added tables.
select ops.admit_reader(grantee)
from pg_class, aclexplode(relacl)
where oid = 'core.installed_rules'::regclass and privilege_type = 'SELECT' and grantee not in (0, relowner);
