-- Advisory locks, and the one deadline over all of a command's waiting. lock_order.sql has their order.
--
-- The server tries a command first without waiting. If that is refused as BUSY it queues the request in process,
-- under the key that the refusal names, and calls again with the time already spent in `holdfast.waited_ms`.
-- So one stuck key costs it two connections, however many requests want that key.
--
-- The deadline counts waiting, and not the command's own work: whoever has waited calls core.count_wait.

call core.define_setting('house.lock_wait', 'duration', '3s',
  'How long a command waits for locks, in all, before 100503.', '0s', '30s');

create or replace function core.lock_wait_ms() returns integer
language sql stable as $$
  select (date_part('epoch', core.setting('house.lock_wait')::interval) * 1000)::integer
$$;

create or replace function core.is_first_try() returns boolean
language sql volatile as $$
  select coalesce(current_setting('holdfast.waited_ms', true) = 'first try', false)
$$;

create or replace function core.counted_wait_ms() returns float8
language sql volatile as $$
  select case when current_setting('holdfast.counted_for', true) = core.command_mark()
    then current_setting('holdfast.counted_ms')::float8 else 0 end
$$;

create or replace function core.count_wait(p_since timestamptz) returns void
language plpgsql volatile as $$
begin
  perform set_config('holdfast.counted_ms',
    (core.counted_wait_ms() + date_part('epoch', clock_timestamp() - p_since) * 1000)::text, true);
  perform set_config('holdfast.counted_for', core.command_mark(), true);
end $$;

create or replace function core.wait_left_ms() returns integer
language plpgsql volatile as $$
begin
  -- A lock_timeout of 0 would wait for ever.
  return greatest(1, ceil(core.lock_wait_ms() - core.counted_wait_ms()
    - coalesce(nullif(current_setting('holdfast.waited_ms', true), '')::float8, 0)));
end $$;

-- For a command that works long before its last locks. To refuse its first try would throw that work away, and the
-- server would count it as waiting. So from here on, such a try waits.
create or replace function core.keep_long_try() returns void
language plpgsql volatile as $$
begin
  if core.is_first_try() and core.command_age_ms() > core.lock_wait_ms() / 10.0 then
    perform core.note_waited(0), core.limit_wait();
  end if;
end $$;

-- lock_timeout counts per lock, so call this before each wait.
-- A first try still waits a little for a row, whose holder is nearly always about to commit.
create or replace function core.limit_wait() returns text
language sql volatile as $$
  select set_config('lock_timeout', case when core.is_first_try() then '25' else core.wait_left_ms()::text end, true)
$$;

-- Refuses with 100503. Call it with `sqlstate` from a handler of lock_not_available and deadlock_detected.
-- `p_queue` names what was wanted, for the server's queues.
create or replace function core.fail_busy(p_sqlstate text, p_queue text = null) returns text
language plpgsql volatile as $$
declare
  v_deadlock constant boolean := p_sqlstate = '40P01';
begin
  if v_deadlock then
    raise log 'holdfast: a deadlock, which means that some command breaks the lock order';
  end if;
  perform core.raise('BUSY', '{}',
    jsonb_build_object('waitMs', core.lock_wait_ms(), 'deadlock', v_deadlock, 'queue', p_queue));
  return null;
end $$;

-- The 64-bit hash: the 32-bit one collides about a hundred times in a million consecutive ids.
create or replace function core.lock_key(p_space text, p_id bigint) returns bigint
language sql immutable as $$
  select hashtextextended(core.listed_space(p_space), p_id)
$$;

-- Holds a lock until the transaction ends. Read what it protects in a later statement, whose snapshot is new.
create or replace function core.lock(p_space text, p_id bigint) returns void
language plpgsql volatile as $$
declare
  v_key constant bigint := core.lock_key(p_space, p_id);
begin
  if v_key is null then
    -- pg_advisory_xact_lock would take no lock and say nothing.
    raise exception 'cannot lock % with a null id', p_space using errcode = 'null_value_not_allowed';
  elsif current_setting('transaction_isolation') <> 'read committed' then
    raise exception 'Holdfast commands need READ COMMITTED' using errcode = 'invalid_transaction_state',
      detail = 'At a stricter level they would decide on a snapshot from before the lock was won.';
  elsif pg_try_advisory_xact_lock(v_key) then
    return;
  elsif core.is_first_try() then
    perform core.fail_busy('55P03',
      case when current_setting('holdfast.admitted', true) is distinct from core.command_mark() then v_key::text end);
  end if;
  perform core.wait_for_lock(v_key);
end $$;

create or replace function core.wait_for_lock(p_key bigint) returns void
language plpgsql volatile set lock_timeout = '3s' as $$
declare
  v_since constant timestamptz := clock_timestamp();
begin
  perform core.limit_wait();
  perform pg_advisory_xact_lock(p_key);
  perform core.count_wait(v_since);
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate);
end $$;

-- Takes a lock only if it is free.
create or replace function core.try_lock(p_space text, p_id bigint) returns boolean
language plpgsql volatile as $$
begin
  return pg_try_advisory_xact_lock(core.lock_key(p_space, p_id));
end $$;

-- A try that admits one command to its next advisory lock, so the server does not queue that one in process, where
-- other instances could not see that it is under way.
create or replace function core.try_admit(p_space text, p_id bigint) returns boolean
language plpgsql volatile as $$
begin
  if not core.try_lock(p_space, p_id) then
    -- A rollback frees its locks one by one. So a duplicate that has just won its Idempotency-Key may find its own
    -- twin still here, and must not be refused for that.
    if current_setting('holdfast.waited_for_key', true) is distinct from 'on' then
      return false;
    end if;
    perform core.lock(p_space, p_id);
  end if;
  return set_config('holdfast.admitted', core.command_mark(), true) is not null;
end $$;
