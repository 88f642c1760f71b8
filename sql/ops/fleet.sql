-- Ready-made queries about drivers and their notices.

create or replace view ops.driver_holds as
select id as assignment_group_id, generation, driver, plate, first_day, last_day, order_no, assignment_status,
  expires_at, delivery_status, can_retry, sent_at, phoned_at, last_error, needs_attention, notice_state, order_moved
from fleet.current_hold;
comment on view ops.driver_holds is 'Each hold on a driver: their answer and, apart from it, the notice''s state.';

create or replace view ops.notice_retries as
select a.assignment_group_id, a.generation, a.attempt_id, a.created_at as at, u.username as operator, a.reason,
  a.status as attempt_status, a.result_note
from fleet.hold_notification_retry_attempt a join core.app_user u on u.id = a.operator_id;
comment on view ops.notice_retries is 'Every manual retry of a driver''s notice, and what it came to.';
