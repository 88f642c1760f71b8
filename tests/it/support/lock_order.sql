-- The witness of core.lock_order: in every test, a command that would wait for a lock out of order is an error, even
-- if nobody holds that lock. Production has none of this.

-- Apart from the schema `test`, which the fault drill drops.
create schema lock_witness;

create type lock_witness.lock as (rank integer, space text, id bigint);

-- Whether taking a lock could mean waiting for it.
create function lock_witness.could_wait(p_wanted lock_witness.lock) returns boolean
language plpgsql as $$
declare
  v_stack text;
begin
  get diagnostics v_stack = pg_context;
  return case
    -- These hooks give up where they would wait.
    when v_stack ~ 'outbox\.deliver_now' then false
    -- The key comes before its command begins, so in a shared commit it seems to follow another command's locks.
    when p_wanted.space like 'core:reply:%' and core.is_first_try() then false
    -- PostgreSQL does not list row locks, so a table that the command has been to counts as held.
    when p_wanted.id is null then p_wanted.space <> all (string_to_array(current_setting('test.spaces'), ' '))
    else not exists (
      select from pg_locks where pid = pg_backend_pid() and locktype = 'advisory' and granted
        and classid::bigint << 32 | objid::bigint = core.lock_key(p_wanted.space, p_wanted.id))
  end;
end $$;

-- `p_id` is null for rows. The settings roll back with a subtransaction, as its locks do.
create function lock_witness.note(p_space text, p_id bigint, p_waits boolean) returns void
language plpgsql as $$
declare
  v_wanted constant lock_witness.lock :=
    ((select rank from core.lock_order() where p_space like space), p_space, p_id);
  v_last lock_witness.lock;
begin
  if current_setting('test.command', true) is distinct from core.command_mark() then
    perform set_config('test.command', core.command_mark(), true), set_config('test.spaces', '', true),
      set_config('test.last_lock', '(0,,)', true);
  end if;
  v_last := current_setting('test.last_lock');

  if v_wanted >= v_last then
    perform set_config('test.last_lock', v_wanted::text, true);
  elsif p_waits and lock_witness.could_wait(v_wanted) then
    raise exception 'the lock % is wanted after %, against core.lock_order', v_wanted, v_last;
  end if;
  if p_id is null and strpos(current_setting('test.spaces'), p_space) = 0 then
    perform set_config('test.spaces', current_setting('test.spaces') || ' ' || p_space, true);
  end if;
end $$;

-- Each helper that takes a lock now tells the witness first.
do $$
declare
  v_helper regproc;
  v_arguments text;
  v_definition text;
begin
  for v_helper, v_arguments in values
    ('core.lock', 'p_space, p_id, true'),
    ('core.try_lock', 'p_space, p_id, false'),
    ('sale.locked_order', '''sale.room_order'', null, true'),
    ('stock.lock_hotels', '''stock.hotel'', null, true'),
    ('stock.lock_nights', '''stock.calendar'', null, true'),
    ('stock.try_lock_nights', '''stock.calendar'', null, false'),
    ('stock.move_holds', '''stock.calendar'', null, true'),
    ('outbox.locked_event', '''outbox.event'', null, true')
  loop
    v_definition := pg_get_functiondef(v_helper);
    assert v_definition ~ '\nbegin\n', v_helper || ' is not in PL/pgSQL';
    execute regexp_replace(v_definition, '\nbegin\n', format(E'\\&  perform lock_witness.note(%s);\n', v_arguments));
  end loop;
end $$;
