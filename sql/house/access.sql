-- Who may work on a requirement, and the one lock that all its writers take.

create or replace function house.readers() returns text[]
language sql immutable as $$
  select array['HOUSE_COORDINATOR', 'HOUSE_LEAD', 'ORDER_ENTRY']
$$;

-- A coordinator's writes refuse other roles with codes of their own, not with 403.
create or replace procedure house.expose_coordinator_write(p_name text, p_summary text)
language plpgsql as $$
begin
  call core.expose(p_name, '{HOUSE_COORDINATOR}', p_summary,
    '{"HOUSE_LEAD": "LEAD_IS_READ_ONLY", "*": "COORDINATORS_ONLY"}');
end $$;

create or replace function house.lock_requirement(p_requirement_id bigint) returns void
language sql volatile as $$
  select core.lock('house:req:write', p_requirement_id)
$$;
comment on function house.lock_requirement is
  'Take the lock that every writer of a requirement takes, until the transaction ends.';

-- The requirement as it is once its lock is won; a row of nulls if there is none.
create or replace function house.locked_requirement(p_requirement_id bigint) returns house.requirement
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform house.lock_requirement(core.required(p_requirement_id, 'requirementId'));
  select * into v_requirement from house.requirement where id = p_requirement_id;
  return v_requirement;
end $$;

-- The checks that the five paths on rows share, in their order. Rows can be removed from an order that is not
-- active, but not booked on it.
create or replace function house.check_workable(p_actor_id bigint, p_requirement house.requirement, p_books boolean)
returns void
language plpgsql volatile as $$
begin
  if p_requirement.id is null then
    perform core.fail('NO_SUCH_REQUIREMENT');
  elsif p_requirement.claimer_id is null then
    perform core.fail('NOT_CLAIMED');
  elsif p_requirement.claimer_id <> p_actor_id then
    perform core.fail('NOT_OWNER', core.display_name(p_requirement.claimer_id));
  elsif p_books and p_requirement.status = 'CANCELLED' then
    perform core.fail('ORDER_NOT_ACTIVE');
  end if;
end $$;

create or replace function house.check_day(p_requirement house.requirement, p_day_number integer) returns integer
language sql volatile as $$
  select case when p_day_number between 1 and p_requirement.night_count then p_day_number
    else core.fail('DAY_OUT_OF_RANGE', p_day_number::text, p_requirement.night_count::text)::integer end
$$;
