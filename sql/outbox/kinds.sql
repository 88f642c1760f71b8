-- The queues as an operator sees them, and the pause.

call core.define_terms(array[['pause', '暂停状态', 'the pause']]);

create or replace view outbox.kind_summary as
select k.name as kind, k.title_zh as title, k.action, k.paused_at, k.pause_reason,
  coalesce(e.pending, 0) as pending, coalesce(e.processing, 0) as processing, coalesce(e.quarantined, 0) as quarantined,
  case when e.oldest_due_at < core.now() then core.now() - e.oldest_due_at else interval '0' end as lag,
  coalesce(d.duplicates, 0) as duplicates
from outbox.kind k
left join (
  select kind, count(*) filter (where status = 'PENDING') as pending,
    count(*) filter (where status = 'PROCESSING') as processing,
    count(*) filter (where status = 'QUARANTINED') as quarantined,
    min(due_at) filter (where status = 'PENDING') as oldest_due_at
  from outbox.event where ended_at is null group by kind
) e on e.kind = k.name
left join (select kind, count(*) as duplicates from outbox.duplicate group by kind) d on d.kind = k.name;

create or replace function outbox.list_kinds(p_actor_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'outbox.list_kinds');
  return (
    select jsonb_agg(jsonb_build_object(
      'kind', kind, 'title', title, 'paused', paused_at is not null, 'pauseReason', pause_reason, 'pending', pending,
      'processing', processing, 'quarantined', quarantined, 'duplicates', duplicates,
      'version', core.version('event_kind', '{0}')) order by kind)
    from outbox.kind_summary
  );
end $$;
call core.expose('outbox.list_kinds', '{SUPER_ADMIN}', 'List the kinds of outbox event, with their queues.');

create or replace function outbox.set_pause(p_actor_id bigint, p_op_type text, p_kind text, p_reason text) returns void
language plpgsql volatile as $$
begin
  update outbox.kind
  set pause_reason = p_reason, paused_at = case when p_reason is not null then coalesce(paused_at, core.now()) end
  where name = p_kind;
  if not found then
    perform core.fail('NOT_FOUND', 'kind', p_kind);
  end if;
  perform core.record(p_actor_id, p_op_type, 'event_kind', 0, jsonb_build_object('kind', p_kind, 'reason', p_reason));
end $$;

create or replace function outbox.pause_kind(p_actor_id bigint, p_kind text, p_reason text) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'outbox.pause_kind');
  perform outbox.set_pause(p_actor_id, 'PAUSE_KIND', p_kind, core.required_text(p_reason, 'reason', 200));
end $$;
call core.expose('outbox.pause_kind', '{SUPER_ADMIN}',
  'Stop sending one kind of event. Its events queue up, and look-ups go on.');

create or replace function outbox.resume_kind(p_actor_id bigint, p_kind text, p_version text = null) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'outbox.resume_kind');
  perform outbox.set_pause(p_actor_id, 'RESUME_KIND', p_kind, null);
  -- After the update, which is this command's lock.
  perform core.fail_stale(u, '{pause}') from core.unseen('event_kind', '{0}', p_version) u
  where u.op_type = 'PAUSE_KIND' and u.detail ->> 'kind' = p_kind order by u.id desc;
end $$;
call core.expose('outbox.resume_kind', '{SUPER_ADMIN}', 'Send a paused kind of event again.');

-- For /metrics.
create or replace function outbox.gauges() returns jsonb
language sql stable set jit = off as $$
  select jsonb_agg(jsonb_build_object('name', name, 'labels', labels, 'value', value)) from (
    select g.name, jsonb_build_object('kind', k.kind) || g.labels, g.value
    from outbox.kind_summary k, lateral (values
      ('holdfast_outbox_events', '{"status": "PENDING"}'::jsonb, k.pending::float8),
      ('holdfast_outbox_events', '{"status": "PROCESSING"}', k.processing),
      ('holdfast_outbox_events', '{"status": "QUARANTINED"}', k.quarantined),
      ('holdfast_outbox_lag_seconds', '{}', date_part('epoch', k.lag)),
      ('holdfast_outbox_paused', '{}', (k.paused_at is not null)::integer),
      ('holdfast_outbox_duplicates', '{}', k.duplicates)
    ) g (name, labels, value)
    union all
    select 'holdfast_outbox_unheard_news', '{}', count(*) from outbox.news
    union all
    select 'holdfast_anomalies_open', jsonb_build_object('severity', s.severity), count(a.id)
    from unnest('{CRITICAL,WARNING,HYGIENE}'::text[]) s (severity)
    left join outbox.anomaly a on a.severity = s.severity and a.resolved_at is null group by s.severity
    union all
    select 'holdfast_job_last_success_timestamp_seconds', jsonb_build_object('job_name', name),
      coalesce(date_part('epoch', succeeded_at), 0)
    from outbox.job
  ) gauge (name, labels, value)
$$;
