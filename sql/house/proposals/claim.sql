-- Claiming many orders in one request. Each stands or falls alone.

-- Each takes entries in the server's shared lock table, and a subtransaction.
create or replace function house.most_orders_written() returns integer
language sql immutable as $$
  select 200
$$;

-- All before any is written, so that the lock order holds over the whole request.
create or replace function house.lock_requirements(p_requirement_ids bigint[]) returns void
language plpgsql volatile as $$
declare
  v_id bigint;
begin
  for v_id in select unnest(p_requirement_ids) order by 1 loop
    perform house.lock_requirement(v_id);
  end loop;
end $$;

-- One order's entry in a reply, from the parts of what core.fail raised.
create or replace function house.refusal_json(p_requirement_id bigint, p_message text, p_detail text, p_language text)
returns jsonb
language sql stable as $$
  select jsonb_build_object('requirementId', p_requirement_id, 'code', split_part(p_message, ' ', 1)::integer,
    'message', house.said(p_language, substr(p_message, strpos(p_message, ' ') + 1), p_detail))
$$;

create or replace function house.claim_many(p_actor_id bigint, p_requirement_ids bigint[], p_language text = null)
returns jsonb
language plpgsql volatile as $$
declare
  v_language text;
  v_ids bigint[];
  v_id bigint;
  v_detail text;
  v_claimed_ids bigint[] := '{}';
  v_refused jsonb[] := '{}';
begin
  perform core.begin_command(p_actor_id, 'house.claim_many');
  v_language := house.checked_language(p_language);
  v_ids := house.distinct_requirement_ids(p_requirement_ids, house.most_orders_written());
  perform house.lock_requirements(v_ids);
  foreach v_id in array v_ids loop
    begin
      perform house.claim(p_actor_id, v_id);
      v_claimed_ids := array_append(v_claimed_ids, v_id);
    exception when sqlstate 'HF000' then
      get stacked diagnostics v_detail = pg_exception_detail;
      v_refused := array_append(v_refused, house.refusal_json(v_id, sqlerrm, v_detail, v_language));
    end;
  end loop;
  return jsonb_build_object('claimedIds', v_claimed_ids, 'refused', v_refused);
end $$;
call house.expose_coordinator_write('house.claim_many', 'Take up to 200 requirements from the pool, each on its own.');
