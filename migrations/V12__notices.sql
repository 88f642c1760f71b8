alter table outbox.kind add on_send text;
-- It gains an optional parameter, and beside its older self every call would be ambiguous.
drop procedure if exists outbox.define_kind;

-- The order's dates as the manager last saw them. The hold's own may rightly differ, as for an airport transfer.
alter table fleet.assignment_group add order_first_day date, add order_last_day date;

-- They are those of the order's last revision before the hold was made.
-- The search path is the mark that lets a write past the table's guard.
set local search_path = holdfast_command, public;
update fleet.assignment_group g set (order_first_day, order_last_day) = (
  select r.start_date, r.end_date from house.requirement r
  where r.order_id = g.order_id and not exists (
    select from core.audit revised, core.audit held
    where (revised.subject_kind, revised.subject_id, revised.op_type) = ('requirement', r.id, 'REVISE_ORDER')
      and (held.subject_kind, held.subject_id, held.op_type) = ('assignment_group', g.id, 'HOLD_DRIVER')
      and revised.id > held.id)
  order by r.id desc limit 1)
where g.order_id is not null;
