-- Telling an event's domain what became of it.
--
-- An outcome is stored first, and its hook runs apart from that. So a busy order or a broken hook can delay the news
-- but never lose a partner's answer, and a hook takes its domain's locks in their usual order.
--
--   ACCEPTED, REFUSED   the event has ended so
--   UNKNOWN             it is suspended
--   EXHAUSTED           its budget is spent; if its outcome is unknown, it is still looked up
--   NO_PARTNER          it waits for a person
--   WITHDRAWN           it was no longer wanted, and definitely did not happen
--   COMPLETED, ABORTED  the money of an accepted payment or refund has moved, or will not

create or replace function outbox.tell(p_event outbox.event, p_news text) returns void
language plpgsql volatile as $$
begin
  insert into outbox.news (event_id, subject_kind, subject_id, news, due_at)
  select p_event.id, subject_kind, p_event.subject_id, p_news, core.now()
  from outbox.kind where name = p_event.kind and on_news is not null;
end $$;

create or replace function outbox.note_failed_hook(p_news outbox.news, p_error text) returns void
language plpgsql volatile as $$
declare
  v_event outbox.event;
begin
  update outbox.news set failures = failures + 1, due_at = core.now() + outbox.back_off('200 ms', failures + 1)
  where id = p_news.id;
  if p_news.failures >= 2 then
    select * into v_event from outbox.event where id = p_news.event_id;
    perform outbox.open_event_anomaly(v_event, 'HOOK_FAILED',
      jsonb_build_object('news', p_news.news, 'error', outbox.masked(p_error)));
  end if;
end $$;

-- Runs one hook, unless another transaction has it or older news of its subject is still unheard. Returns false if it
-- met a lock. A caller that holds locks passes `p_may_wait` false, so that it can never be part of a deadlock.
create or replace function outbox.deliver(p_news_id bigint, p_may_wait boolean) returns boolean
language plpgsql volatile set lock_timeout = '3s' as $$
declare
  -- Short, because other subjects' news waits meanwhile.
  v_longest_wait_ms constant integer := 500;
  v_waited constant text := coalesce(current_setting('holdfast.waited_ms', true), '');
  v_news outbox.news;
  v_event outbox.event;
  v_error_name text;
begin
  select * into v_news from outbox.news n
  where id = p_news_id and not exists (
    select from outbox.news o where (o.subject_id, o.subject_kind) = (n.subject_id, n.subject_kind) and o.id < n.id)
  for update skip locked;
  if not found then
    return true;
  end if;

  begin
    perform set_config('holdfast.waited_ms', case when p_may_wait
      then greatest(0, core.lock_wait_ms() - v_longest_wait_ms)::text else 'first try' end, true),
      core.limit_wait();
    select * into v_event from outbox.event where id = v_news.event_id;
    execute (select format('select %s($1, $2)', on_news::regproc) from outbox.kind where name = v_event.kind)
    using v_event, v_news.news;
    if v_news.failures > 0 then
      perform outbox.resolve_event_anomalies(v_event.id, 'CLEARED', 'the hook has run', '{HOOK_FAILED}');
    end if;
    perform set_config('holdfast.waited_ms', v_waited, true);
  exception when others then
    get stacked diagnostics v_error_name = constraint_name;
    if v_error_name = 'BUSY' or sqlstate in ('55P03', '40P01') then
      -- Behind the news that is due, so that one stuck subject holds up no other.
      update outbox.news set due_at = core.now() + interval '1 s' where id = p_news_id and p_may_wait;
      return false;
    end if;
    perform outbox.note_failed_hook(v_news, sqlerrm);
    return true;
  end;
  -- Not within the block: a row locked here and deleted in a subtransaction is read by every scan until a vacuum.
  delete from outbox.news where id = p_news_id;
  return true;
end $$;

-- So that a person's or a callback's own transaction usually shows its effect. What is left, the worker delivers.
create or replace function outbox.deliver_now(p_subject_id bigint) returns void
language plpgsql volatile as $$
begin
  perform outbox.deliver(id, p_may_wait => false)
  from (select id from outbox.news where subject_id = p_subject_id order by id) unheard;
end $$;

create or replace view outbox.due_news as
select id from outbox.news n
where due_at <= (select core.now()) and not exists (
  select from outbox.news o where (o.subject_id, o.subject_kind) = (n.subject_id, n.subject_kind) and o.id < n.id
  offset 0)
order by id;

-- The worker's call: a few hooks for one commit. Only the first may wait, as the others hold its locks.
-- Returns whether there was any.
create or replace function outbox.deliver_news() returns boolean
language plpgsql volatile as $$
declare
  v_most_hooks constant integer := 48;
  v_until constant timestamptz := clock_timestamp() + interval '20 ms';
  v_first boolean := true;
  v_id bigint;
begin
  for v_id in select id from outbox.due_news limit v_most_hooks loop
    perform from outbox.news where id = v_id for update skip locked;
    continue when not found;
    perform core.begin_as_system();
    if not outbox.deliver(v_id, p_may_wait => v_first) or clock_timestamp() > v_until then
      return true;
    end if;
    v_first := false;
  end loop;
  return not v_first;
end $$;
call core.run_as_command('outbox.deliver_news()');
