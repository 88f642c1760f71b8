-- Business time. Every rule reads it here, so a test moves time by replacing this one function.
create or replace function core.now() returns timestamptz
language sql volatile as $$
  select clock_timestamp()
$$;

create or replace function core.today() returns date
language plpgsql stable as $$
begin
  return (core.now() at time zone core.setting('core.time_zone'))::date;
end $$;
