-- Slowing those who guess passwords, without letting them lock the owner out.
--
-- Five wrong guesses at a name, known or not, are free for each client. Each further one doubles that client's pause,
-- up to five minutes. While many clients guess at one name, those that have never signed in as it must wait too.

create or replace function core.username_digest(p_username text) returns bytea
language sql stable as $$
  select sha256(convert_to(lower(coalesce(core.trimmed(p_username), '')), 'UTF8'))
$$;

-- No address is stored, and a client's digests under two names cannot be told to be one client's.
create or replace function core.client_digest(p_username text, p_client text) returns bytea
language sql stable as $$
  select sha256(core.username_digest(p_username) || convert_to(coalesce(p_client, ''), 'UTF8'))
$$;

create or replace function core.check_not_paused(p_username text, p_client text) returns void
language plpgsql volatile as $$
declare
  v_most_guessers constant integer := 20;
  v_now constant timestamptz := core.now();
  v_own core.login_failure;
  v_until timestamptz;
begin
  select * into v_own from core.login_failure
  where username_digest = core.username_digest(p_username) and client_digest = core.client_digest(p_username, p_client);
  if v_own.failures >= 5 then
    v_until := v_own.last_at + make_interval(secs => least(2 ^ least(v_own.failures - 4, 9), 300));
  end if;
  if v_own.is_known is not true then
    v_until := greatest(v_until, (
      select last_at + interval '5 min' from core.login_failure
      where username_digest = core.username_digest(p_username) and failures > 0
      order by last_at desc offset v_most_guessers - 1 limit 1));
  end if;
  -- A pause that ends later than any can was stamped by a clock that has since been put back.
  if v_until - v_now between '1 us' and '5 min' then
    perform core.fail('TOO_MANY_GUESSES', ceil(date_part('epoch', v_until - v_now))::text);
  end if;
end $$;

create or replace function core.record_wrong_password(p_username text, p_client text = null) returns void
language plpgsql volatile as $$
declare
  v_now constant timestamptz := core.now();
  v_forgotten_before constant timestamptz := v_now - interval '1 day';
begin
  insert into core.login_failure as f (username_digest, client_digest, failures, last_at)
  values (core.username_digest(p_username), core.client_digest(p_username, p_client), 1, v_now)
  on conflict (username_digest, client_digest) do update
  set failures = case when f.last_at < v_forgotten_before then 1 else f.failures + 1 end, last_at = v_now;

  delete from core.login_failure where ctid = any (array(
    select ctid from core.login_failure
    where last_at < v_forgotten_before and (not is_known or last_at < v_now - interval '90 days')
    limit 2 for update skip locked));
end $$;

create or replace function core.record_right_password(p_username text, p_user_id bigint, p_client text = null)
returns void
language plpgsql volatile as $$
begin
  insert into core.login_failure (username_digest, client_digest, failures, last_at, is_known)
  values (core.username_digest(p_username), core.client_digest(p_username, p_client), 0, core.now(), true)
  on conflict (username_digest, client_digest) do update set failures = 0, last_at = excluded.last_at, is_known = true;
  perform core.record(p_user_id, 'SIGN_IN', 'user', p_user_id);
end $$;

create or replace function core.forgive_guesses(p_user_id bigint) returns void
language sql volatile as $$
  update core.login_failure set failures = 0
  where username_digest = (select core.username_digest(username) from core.app_user where id = p_user_id)
$$;
