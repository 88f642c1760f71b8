-- A domain of the tests' own, with a kind for each action and a hook that writes down what it hears.

create table test.heard (id bigint generated always as identity, event_id bigint, kind text, news text);
create table test.unwanted (subject_id bigint);
create table test.broken (subject_id bigint);

do $$
begin
  execute format(
    'create or replace function core.lock_spaces() returns text[] language sql immutable return %L::text[]',
    core.lock_spaces() || '{test:subject}');
end $$;

create function test.hear(p_event outbox.event, p_news text) returns void
language plpgsql as $$
begin
  perform core.lock('test:subject', p_event.subject_id);
  insert into test.heard (event_id, kind, news) values (p_event.id, p_event.kind, p_news);
  if exists (select from test.broken where subject_id = p_event.subject_id) then
    raise exception 'a broken hook';
  end if;
end $$;

create function test.is_wanted(p_subject_id bigint) returns boolean
language sql stable as $$
  select not exists (select from test.unwanted where subject_id = p_subject_id)
$$;

call outbox.define_kind('test.message', 'message', '短信', 'thing', '{VEHICLE_MANAGER}', 'test.is_wanted', 'test.hear');
call outbox.define_kind('test.other_message', 'message', '其他短信', 'thing');
call outbox.define_kind('test.availability', 'availability', '房量', 'thing', p_on_news => 'test.hear',
  p_retry_budget => 2);
call outbox.define_kind('test.reserve', 'reserve', '预订', 'thing', p_on_news => 'test.hear',
  p_refusal_is_final => true, p_retry_budget => 3);
call outbox.define_kind('test.cancel', 'cancel_reservation', '取消', 'thing', p_on_news => 'test.hear');
call outbox.define_kind('test.pay', 'open_payment', '支付', 'thing', '{FINANCE}', p_on_news => 'test.hear');
call outbox.define_kind('test.close', 'close_payment', '关闭', 'thing', '{FINANCE}', p_on_news => 'test.hear');
call outbox.define_kind('test.refund', 'refund', '退款', 'thing', '{FINANCE}', p_on_news => 'test.hear');

-- This session may do what a domain's commands do.
set search_path = holdfast_command, public;
