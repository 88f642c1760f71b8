-- Declaring an operation: a function that REST may call, and the roles that may call it.

-- A function that gains an optional parameter stands beside its older self until the installation ends, and checking
-- a body that calls it would find the call ambiguous. A first installation checks every body.
set local check_function_bodies = off;
select set_config('check_function_bodies', 'on', true) where to_regproc('core.expose') is null;

-- Each installation declares these rows afresh.
delete from core.error;
delete from core.operation;
delete from core.term;
delete from core.transition;

-- Whether a function checks its actor against the roles of `p_name`: itself, or through a helper that it gives that
-- name as `p_operation`. Only one that has no actor, such as a link's, may run as the system.
create or replace function core.authorizes_as(p_function regprocedure, p_name text) returns boolean
language sql stable as $$
  select exists (
    select from pg_proc p,
      regexp_matches(regexp_replace(p.prosrc, '--[^\n]*|/\*([^*]|\*(?!/))*\*/', '', 'g'),
        '(\w+)\.(\w+)\(\s*(p_actor_id|core\.system_actor\(\)),\s*''([\w.]+)''', 'g') called,
      pg_proc callee
    where p.oid = p_function and called[4] = p_name
      and (called[3] = 'p_actor_id') = ('p_actor_id' = any (coalesce(p.proargnames, '{}')))
      and callee.proname = called[2]::name and callee.pronamespace = to_regnamespace(called[1])
      and ((called[1], called[2]) = ('core', 'authorize')
        or callee.prosrc ~ 'core\.(authorize|begin_command)\(p_actor_id, p_operation\)'))
$$;

-- Makes a function an operation: callable over REST, by `p_roles` and by a super admin.
-- `p_refusal_by_role` names the error for other roles ("*" for the rest), where it is not a plain 403.
-- `p_server_only` is for a function whose arguments or result suit only the server. It gets no comment, and so is not
-- public in SQL.
-- If the function has the parameter `p_version`, its route takes `version`.
--
-- A volatile operation is a command, and runs with these settings, which PostgreSQL restores when it returns:
--   search_path      carries the mark that core.guard looks for; a schema that does not exist is skipped
--   lock_timeout     so that core.limit_wait never changes the caller's own value
--   the other three  commands reach rows by key, so plan once, and never from the statistics of an empty table
create or replace procedure core.expose(
  p_name text, p_roles text[], p_summary text, p_refusal_by_role jsonb = '{}', p_server_only boolean = false
)
language plpgsql as $$
declare
  v_function regprocedure;
  v_writes boolean;
begin
  -- The newest definition: one with an older signature is not dropped until the installation ends.
  select p.oid, p.provolatile = 'v' into strict v_function, v_writes
  from pg_proc p
  where p.pronamespace = split_part(p_name, '.', 1)::regnamespace and p.proname = split_part(p_name, '.', 2)
    and p.xmin = pg_current_xact_id()::xid;
  if not core.authorizes_as(v_function, p_name) then
    raise exception '% does not authorize under its own name, so its roles would not hold', p_name
      using hint = format('Begin it with core.authorize(p_actor_id, %L), or with core.begin_command.', p_name);
  end if;

  insert into core.operation (name, roles, refusal_by_role, writes, summary)
  values (p_name, array['SUPER_ADMIN'] || array_remove(p_roles, 'SUPER_ADMIN'), p_refusal_by_role, v_writes, p_summary);

  execute format('comment on function %s is %L', v_function, case when not p_server_only then p_summary end);
  execute format('alter function %s set jit = off', v_function);
  if v_writes then
    execute format(
      'alter function %s set search_path = holdfast_command, public set lock_timeout = %L
       set plan_cache_mode = force_generic_plan set enable_seqscan = off', v_function, '3s');
  end if;
end $$;

-- For what the server calls with no user behind it: the settings of a command (see core.expose), but no route.
create or replace procedure core.run_as_command(p_function regprocedure)
language plpgsql as $$
begin
  execute format(
    'alter function %s set search_path = holdfast_command, public set lock_timeout = %L set jit = off
     set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_bitmapscan = off', p_function, '3s');
end $$;
