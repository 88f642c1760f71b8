-- A line for each fault that plpgsql_check finds. A trigger function is checked against each table that uses it.
create extension plpgsql_check;

select distinct format('%s line %s: %s: %s', p.oid::regproc, c.lineno, c.level, c.message)
from pg_proc p
join pg_language l on l.oid = p.prolang and l.lanname = 'plpgsql'
left join pg_trigger t on t.tgfoid = p.oid
cross join plpgsql_check_function_tb(p.oid, coalesce(t.tgrelid, 0), fatal_errors => false, extra_warnings => false,
  newtable => t.tgnewtable, oldtable => t.tgoldtable) c
where p.pronamespace::regnamespace::text not in ('pg_catalog', 'public')
  and (p.prorettype <> 'trigger'::regtype or t.oid is not null)
  -- Assigning the text of a JSON field to a typed variable is how commands read their input.
  and coalesce(c.detail, '') not like 'cast "text" value to %'
order by 1;
