-- A clock that steps back leaves what was scheduled before the step waiting for as long as the step was.
-- The jobs show it: some run every second, and none is ever due later than its interval from now.

call outbox.define_anomaly_type('CLOCK_STEPPED', 'WARNING', '数据库服务器的时钟曾被拨回',
  '定时任务和待发事件已自动恢复。时钟偏快期间,未付款订单和司机预留可能被提前释放,提醒可能提前发出。请核对,并检查服务器的对时。',
  p_alerts => true);

-- Null unless the clock has gone back by more than a minute.
create or replace function outbox.clock_step() returns interval
language plpgsql volatile as $$
declare
  v_last_run_at constant timestamptz := (select max(due_at - every) from outbox.job where isfinite(due_at));
  v_step constant interval := v_last_run_at - core.now();
begin
  return case when v_step > interval '1 minute' then v_step end;
end $$;

-- It waits for no row: if one is taken it raises lock_not_available, and the worker's next poll tries again.
create or replace function outbox.reschedule(p_step interval) returns void
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
begin
  update outbox.job set due_at = v_now, succeeded_at = case when succeeded_at > v_now then v_now else succeeded_at end
  where name in (select name from outbox.job where due_at > v_now + every and isfinite(due_at) for update nowait);

  -- A lease keeps its length, since its call may be under way. A first try that was set for a date keeps its date.
  update outbox.event
  set due_at = case when status = 'PROCESSING' then v_now + (due_at - last_tried_at)
      else greatest(v_now, due_at - p_step) end,
    last_tried_at = case when last_tried_at > v_now then v_now else last_tried_at end
  where id in (
    select id from outbox.event
    where ended_at is null and due_at > v_now and case when status = 'PROCESSING' then last_tried_at > v_now
      else status <> 'PENDING' or due_at <= created_at or num_nonnulls(last_tried_at, last_replayed_at) > 0 end
    for no key update nowait);

  update outbox.news set due_at = v_now
  where id in (select id from outbox.news where due_at > v_now for update nowait);
  update outbox.anomaly set opened_at = v_now
  where id in (select id from outbox.anomaly where resolved_at is null and opened_at > v_now for update nowait);
  update outbox.pace set next_at = clock_timestamp() where next_at > clock_timestamp() + interval '1 minute';

  perform outbox.open_anomaly('CLOCK_STEPPED', 'clock', 0,
    jsonb_build_object('steppedBackSeconds', round(date_part('epoch', p_step))));
end $$;
