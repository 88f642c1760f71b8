-- Backups and restores. The server runs PostgreSQL's programs; this keeps the record, the schedule and the alerts.

call core.guard('outbox.backup', 'Run holdfast backup.');

call outbox.define_anomaly_type('BACKUP_FAILED', 'WARNING', '每日备份失败',
  '系统每小时重试一次,成功后此异常会自动关闭。最常见的原因是磁盘快满了,请按错误提示处理。', p_alerts => true);
call outbox.define_anomaly_type('RESTORED', 'CRITICAL', '已从备份恢复,对外发送和特卖已暂停',
  '备份之后的订单、收款、退款和通知都不在系统里。请与支付平台、酒店和司机核对并补录。'
  '备份之后停用的账号、改过的密码和清除的证件号要重做一次;API 令牌都已作废,需重新创建。',
  p_alerts => true, p_on_settle => 'outbox.settle_restore');

-- The day turns in the small hours, when the desk is quiet.
create or replace function outbox.backup_day(p_at timestamptz) returns date
language sql stable as $$
  select (p_at at time zone core.setting('core.time_zone') - interval '3 hours')::date
$$;

-- A row from the future, left by a clock that was fast, holds nothing up.
create or replace function outbox.is_backup_due() returns boolean
language sql volatile as $$
  select not exists (
    select from outbox.backup, core.now() as now
    where kind = 'DAILY' and finished_at between now - interval '2 days' and now
      and case when error is null then outbox.backup_day(finished_at) = outbox.backup_day(now)
        else finished_at > now - interval '1 hour' end)
$$;

create or replace function outbox.record_backup(p_kind text, p_file text, p_bytes bigint, p_error text) returns void
language plpgsql volatile as $$
begin
  perform core.begin_as_system();
  insert into outbox.backup (kind, finished_at, file, bytes, error)
  values (p_kind, core.now(), p_file, p_bytes, outbox.masked(p_error));
  if p_kind = 'DAILY' and p_error is null then
    perform outbox.resolve_anomaly('BACKUP_FAILED', 'backup', 0, 'a backup was made');
  elsif p_kind = 'DAILY' then
    perform outbox.open_anomaly('BACKUP_FAILED', 'backup', 0, jsonb_build_object('error', outbox.masked(p_error)));
  end if;
end $$;
call core.run_as_command('outbox.record_backup(text, text, bigint, text)');

create or replace function outbox.list_backups(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_most constant integer := 30;
begin
  perform core.authorize(p_actor_id, 'outbox.list_backups');
  return (
    with backup as (
      select id, error, finished_at,
        jsonb_build_object('kind', kind, 'finishedAt', finished_at, 'file', file, 'bytes', bytes, 'error', error) json
      from outbox.backup
    ), last as (
      select * from backup where error is null order by id desc limit 1
    )
    select jsonb_build_object(
      'last', (select json from last),
      'overdue', not exists (select from last where finished_at > core.now() - interval '26 hours'),
      'recent', to_jsonb(array(select json from backup order by id desc limit v_most)))
  );
end $$;
call core.expose('outbox.list_backups', '{SUPER_ADMIN}', 'Read the last whole backup, and the latest 30 tries.');

-- `holdfast restore` has paused the kinds with `p_pause_reason`, in the transaction that loaded the dump.
create or replace function outbox.note_restore(p_file text, p_saved_as text, p_pause_reason text) returns void
language plpgsql volatile as $$
declare
  v_event outbox.event;
  v_in_doubt integer := 0;
begin
  perform core.begin_as_system();
  -- What the dump has as queued may have been sent since, so it is looked up and not sent again.
  for v_event in
    update outbox.event e set last_tried_at = due_at
    where status = 'PENDING' and ended_at is null and due_at <= core.now() and not outbox.is_a_read(e)
      and kind in (select name from outbox.kind where subject_kind <> 'alert')
    returning *
  loop
    perform outbox.suspend(v_event, '备份之后可能已发出 / it may have been sent after the backup was taken');
    v_in_doubt := v_in_doubt + 1;
  end loop;

  -- A restore of a restored database is news again.
  perform outbox.resolve_anomaly('RESTORED', 'backup', 0, 'it was restored again');
  perform outbox.open_anomaly('RESTORED', 'backup', 0, jsonb_build_object('file', p_file,
    'lastChangeAt', (select at from core.audit order by id desc limit 1), 'eventsInDoubt', v_in_doubt,
    'replacedSavedAs', p_saved_as, 'pauseReason', p_pause_reason));
  perform core.record(core.system_actor(), 'RESTORE', 'backup', 0, jsonb_build_object('file', p_file));
end $$;
call core.run_as_command('outbox.note_restore(text, text, text)');

-- A kind that a person paused stays paused.
create or replace function outbox.settle_restore(
  p_actor_id bigint, p_anomaly outbox.anomaly, p_outcome text, p_reason text, p_reference text
) returns void
language plpgsql volatile as $$
begin
  perform outbox.set_pause(p_actor_id, 'RESUME_KIND', name, null)
  from (select name from outbox.kind where pause_reason = p_anomaly.evidence ->> 'pauseReason' order by name) paused;
end $$;

-- The anomaly of a restore that nobody has looked into yet.
create or replace function outbox.unreviewed_restore() returns bigint
language plpgsql stable as $$
begin
  return (select id from outbox.anomaly where subject_id = 0 and type = 'RESTORED' and resolved_at is null);
end $$;
