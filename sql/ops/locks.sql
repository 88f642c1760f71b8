-- PostgreSQL keeps only a lock's hash, so the requirement is found by hashing every id: fine for a person's query.
-- It does not keep the moment of a grant either, so a holder's `since` is the start of its transaction.
create or replace view ops.locks as
select r.id as requirement_id, o.order_no,
  case when l.granted then 'holding' else 'waiting' end as state,
  coalesce(l.waitstart, s.xact_start) as since,
  l.pid, pg_blocking_pids(l.pid) as blocked_by,
  s.usename as database_user, s.application_name, s.state as session_state, s.query
from pg_locks l
join house.requirement r on core.lock_key('house:req:write', r.id) = l.classid::bigint << 32 | l.objid::bigint
join house.tour_order o on o.id = r.order_id
left join pg_stat_activity s on s.pid = l.pid
where l.locktype = 'advisory' and l.objsubid = 1
  and l.database = (select oid from pg_database where datname = current_database())
order by r.id, l.granted desc, since;
comment on view ops.locks is 'Who holds and who waits for which requirement, and since when.';
