-- State machines. A machine is named after its table, and governs that table's `status` column.

call core.keep_append_only('core.transition_log');

create or replace function core.enforce_transition() returns trigger
language plpgsql volatile as $$
declare
  v_machine constant text := tg_table_schema || '.' || tg_table_name;
begin
  insert into core.transition_log (at, actor_id, machine, subject_id, from_state, to_state)
  select core.now(), nullif(current_setting('holdfast.actor_id', true), '')::bigint, v_machine, new.id,
    old.status, new.status
  where exists (
    select from core.transition t
    where t.machine = v_machine and t.from_state = old.status and t.to_state = new.status
  );
  if not found then
    raise exception '% % cannot go from % to %', v_machine, new.id, old.status, new.status
      using errcode = 'check_violation', hint = 'core.transition lists the moves that are allowed.';
  end if;
  return null;
end $$;

-- Each move is {from, event, to}.
create or replace procedure core.define_machine(p_table text, p_moves text[])
language plpgsql as $$
begin
  insert into core.transition (machine, from_state, event, to_state)
  select p_table, p_moves[i][1], p_moves[i][2], p_moves[i][3] from generate_subscripts(p_moves, 1) i;

  call core.define_trigger('machine', 'after update of status', p_table::regclass,
    'for each row when (old.status <> new.status) execute function core.enforce_transition()');
end $$;
