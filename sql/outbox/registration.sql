-- What a domain uses to declare its kinds of event, its anomalies and its scheduled jobs. Functions are given by name.

-- p_still_wanted      (subject_id) returns boolean: asked before each send; it may only read
-- p_on_send           (outbox.event) returns jsonb: the payload as it should be now; it may only read. It is not
--                     asked for a repeat of a try that is in doubt, which must be the same request
-- p_on_news           (outbox.event, news text): see news.sql
-- p_refusal_is_final  whether a refusal ends the event, for the domain to undo, or is retried within the budget
-- p_roles             who may see and settle its anomalies
create or replace procedure outbox.define_kind(
  p_name text, p_action text, p_title_zh text, p_subject_kind text, p_roles text[] = '{}',
  p_still_wanted text = null, p_on_news text = null, p_refusal_is_final boolean = false,
  p_retry_budget integer = null, p_retry_base interval = null, p_on_send text = null
)
language sql set search_path = holdfast_command as $$
  insert into outbox.kind as k
    (name, action, title_zh, subject_kind, roles, still_wanted, on_news, refusal_is_final, retry_budget, retry_base,
      on_send)
  values (p_name, p_action, p_title_zh, p_subject_kind, p_roles, p_still_wanted, p_on_news, p_refusal_is_final,
    p_retry_budget, p_retry_base, p_on_send)
  on conflict (name) do update
  set (action, title_zh, subject_kind, roles, still_wanted, on_news, refusal_is_final, retry_budget, retry_base,
      on_send)
    = (p_action, p_title_zh, p_subject_kind, p_roles, p_still_wanted, p_on_news, p_refusal_is_final,
      p_retry_budget, p_retry_base, p_on_send)
$$;

-- p_outcomes   what a person may settle it with
-- p_alerts     whether it raises an alert at once, and not only when it has been left too long
-- p_on_settle  (actor_id, outbox.anomaly, outcome, reason, reference): runs before the anomaly's row is locked
create or replace procedure outbox.define_anomaly_type(
  p_name text, p_severity text, p_title_zh text, p_advice_zh text, p_roles text[] = '{}',
  p_outcomes text[] = '{RESOLVED}', p_alerts boolean = false, p_on_settle text = null
)
language sql set search_path = holdfast_command as $$
  insert into outbox.anomaly_type (name, severity, title_zh, advice_zh, roles, outcomes, alerts, on_settle)
  values (p_name, p_severity, p_title_zh, p_advice_zh, p_roles, p_outcomes, p_alerts, p_on_settle)
  on conflict (name) do update
  set (severity, title_zh, advice_zh, roles, outcomes, alerts, on_settle)
    = (p_severity, p_title_zh, p_advice_zh, p_roles, p_outcomes, p_alerts, p_on_settle)
$$;

-- `p_describe` is (subject_id) returns text: what a clerk calls the subject of an anomaly.
create or replace procedure outbox.define_subject(p_subject_kind text, p_describe text)
language sql set search_path = holdfast_command as $$
  insert into outbox.subject_kind (name, describe) values (p_subject_kind, p_describe)
  on conflict (name) do update set describe = p_describe
$$;

-- `p_name` is a function with no arguments, which returns true if it has more to do and is to run again at once.
create or replace procedure outbox.define_job(p_name text, p_every interval, p_description text)
language sql set search_path = holdfast_command as $$
  insert into outbox.job as j (name, every, description, due_at)
  values (p_name, p_every, p_description, now() + least(p_every, '1 minute'))
  on conflict (name) do update
  set (every, description, due_at) = (p_every, p_description, least(j.due_at, now() + p_every))
$$;

-- For what the server calls with no user behind it: the settings of a command (see core.expose), but no route.
create or replace procedure outbox.run_as_command(p_function regprocedure)
language plpgsql as $$
begin
  execute format(
    'alter function %s set search_path = holdfast_command, public set lock_timeout = %L set jit = off
     set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_bitmapscan = off', p_function, '3s');
end $$;

-- What core.begin_command does for a user.
create or replace function outbox.begin_as_system() returns void
language plpgsql volatile as $$
begin
  perform core.start_as(core.system_actor());
end $$;
