-- Protecting a table from writes that bypass its commands.

create or replace function core.refuse_raw_write(p_verb text, p_table regclass, p_hint text) returns void
language plpgsql volatile as $$
begin
  raise exception '% on % is refused: it would bypass the locks, the rules and the audit trail', p_verb, p_table
    using errcode = 'insufficient_privilege', hint = p_hint;
end $$;

-- The test is here and not in the trigger's WHEN, which PostgreSQL would parse again for every statement.
create or replace function core.insist_on_command() returns trigger
language plpgsql volatile as $$
begin
  if not starts_with(current_setting('search_path'), 'holdfast_command') then
    perform core.refuse_raw_write(tg_op, tg_relid, tg_argv[0]);
  end if;
  return null;
end $$;

create or replace function core.insist_on_append() returns trigger
language plpgsql volatile as $$
begin
  perform core.refuse_raw_write(tg_op, tg_relid, 'This table is only ever appended to.');
  return null;
end $$;

-- Replacing a trigger locks its table against live commands, so one whose comment matches is left alone.
create or replace procedure core.define_trigger(p_name name, p_when text, p_table regclass, p_action text)
language plpgsql as $$
declare
  v_definition constant text := format('trigger %I %s on %s %s', p_name, p_when, p_table, p_action);
begin
  if not exists (
    select from pg_trigger
    where tgrelid = p_table and tgname = p_name and tgenabled = 'O'
      and obj_description(oid, 'pg_trigger') = v_definition
  ) then
    execute 'create or replace ' || v_definition;
    execute format('comment on trigger %I on %s is %L', p_name, p_table, v_definition);
  end if;
end $$;

-- Refuses writes to a table from anywhere but a command. This stops mistakes; it is no defence against the owner.
create or replace procedure core.guard(p_table regclass, p_hint text)
language plpgsql as $$
begin
  call core.define_trigger('guard', 'before insert or update or delete or truncate', p_table,
    format('for each statement execute function core.insist_on_command(%L)', p_hint));
end $$;

create or replace procedure core.keep_append_only(p_table regclass)
language plpgsql as $$
begin
  call core.define_trigger('append_only', 'before update or delete or truncate', p_table,
    'for each statement execute function core.insist_on_append()');
end $$;
