-- How every operation starts: a read with core.authorize, a command with core.begin_command.
--
-- Commands may share a transaction, and even a statement. So no rule takes either for "this command": it asks
-- core.command_mark.

create or replace function core.system_actor() returns bigint
language sql immutable as $$
  select 0::bigint
$$;

create or replace function core.all_roles() returns text[]
language sql stable as $$
  select array_agg(name order by name) from core.role
$$;

-- Returns the actor's role, if it may run the operation.
create or replace function core.authorize(p_actor_id bigint, p_operation text) returns text
language plpgsql stable as $$
declare
  v_role text;
  v_allowed boolean;
begin
  select u.role, u.role = any (o.roles) into v_role, v_allowed
  from core.app_user u, core.operation o
  where u.id = p_actor_id and u.disabled_at is null and o.name = p_operation;

  if not found then
    perform core.fail('NOT_SIGNED_IN');
  elsif not v_allowed then
    perform core.fail(coalesce(o.refusal_by_role ->> v_role, o.refusal_by_role ->> '*', 'FORBIDDEN'))
    from core.operation o where o.name = p_operation;
  end if;
  return v_role;
end $$;

create or replace function core.may_run(p_actor_id bigint, p_operation text) returns boolean
language sql stable as $$
  select exists (
    select from core.app_user u, core.operation o
    where u.id = p_actor_id and u.disabled_at is null and o.name = p_operation and u.role = any (o.roles))
$$;

-- Names the actor for the state machines' log, and starts the command's one deadline for lock waits.
create or replace function core.start_as(p_actor_id bigint) returns text
language plpgsql volatile as $$
begin
  return set_config('holdfast.actor_id', p_actor_id::text, true)
    || set_config('holdfast.began_at', extract(epoch from clock_timestamp())::text, true) || core.limit_wait();
end $$;

create or replace function core.begin_command(p_actor_id bigint, p_operation text) returns text
language plpgsql volatile as $$
declare
  v_role constant text := core.authorize(p_actor_id, p_operation);
  -- Assigned only to be evaluated: PERFORM would start the executor, which every command would pay for.
  v_settings constant text := core.start_as(p_actor_id);
begin
  return v_role;
end $$;

-- What core.begin_command does for a user.
create or replace function core.begin_as_system() returns void
language plpgsql volatile as $$
begin
  perform core.start_as(core.system_actor());
end $$;

-- The same throughout a command, and different for every other. What is done by hand in a later statement, such as
-- taking a lock, has a mark of its own too.
create or replace function core.command_mark() returns text
language sql volatile as $$
  select concat_ws(' ',
    pg_backend_pid(), extract(epoch from statement_timestamp()), current_setting('holdfast.began_at', true))
$$;

create or replace function core.command_age_ms() returns numeric
language sql volatile as $$
  select 1000 * (extract(epoch from clock_timestamp()) - current_setting('holdfast.began_at')::numeric)
$$;
