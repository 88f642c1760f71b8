-- Members, the facts that a CRM sends about them, and their tokens.

call core.define_setting('sale.token_lifetime', 'duration', '30d', 'How long a buyer''s token lasts.', '1min', '365d');

create or replace function sale.member(p_member_id bigint) returns sale.member
language plpgsql stable as $$
declare
  v_member sale.member;
begin
  select * into v_member from sale.member where id = p_member_id;
  if not found then
    perform core.fail('NOT_FOUND', 'memberId', p_member_id::text);
  end if;
  return v_member;
end $$;

-- A fact keeps the type that it first came with: a rule that compares numbers would silently fail on "3".
create or replace function sale.register_crm_facts(p_facts jsonb) returns void
language plpgsql volatile as $$
declare
  v_fact record;
  v_kind text;
begin
  for v_fact in
    select key, value, replace(jsonb_typeof(value), 'string', 'text') as kind
    from jsonb_each(sale.object(p_facts, 'facts')) order by key
  loop
    perform sale.plain_name(v_fact.key, 'facts.' || left(v_fact.key, 70)),
      core.text_up_to(v_fact.value #>> '{}', 'facts.' || v_fact.key, 200);
    if v_fact.kind not in ('number', 'text', 'boolean') then
      perform core.fail('SALE_WRONG_KIND', 'facts.' || v_fact.key, 'number, text, boolean');
    end if;
    insert into sale.crm_fact (name, kind) values (v_fact.key, v_fact.kind) on conflict do nothing;
    select kind into v_kind from sale.crm_fact where name = v_fact.key;
    if v_kind <> v_fact.kind then
      perform core.fail('SALE_WRONG_KIND', 'facts.' || v_fact.key, v_kind);
    end if;
  end loop;
end $$;

-- Each fact is a field of its own, so that a CRM's update of one refuses no edit of another.
create or replace function sale.member_fields(
  p_level integer, p_email text, p_registered_at timestamptz, p_facts jsonb, p_name text, p_region text
) returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'level', p_level, 'email', p_email, 'registeredAt', p_registered_at, 'memberName', p_name, 'region', p_region)
    || coalesce(jsonb_object_agg('crm.' || key, value), '{}')
  from jsonb_each(p_facts)
$$;

create or replace function sale.save_member(
  p_actor_id bigint, p_phone text, p_level integer = null, p_email text = null, p_registered_at timestamptz = null,
  p_facts jsonb = null, p_name text = null, p_region text = null, p_only_new boolean = null,
  p_version text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_facts constant jsonb := jsonb_strip_nulls(coalesce(p_facts, '{}'));
  v_phone text;
  v_before sale.member;
  v_member sale.member;
begin
  perform core.begin_command(p_actor_id, 'sale.save_member');
  perform core.in_range(p_level, 'level', 0, 1000), sale.plausible_instant(p_registered_at, 'registeredAt'),
    core.text_up_to(p_name, 'name', 100), core.text_up_to(p_region, 'region', 50);
  if core.trimmed(core.text_up_to(p_email, 'email', 254)) !~ '^[^@\s]+@[^@\s]+$' then
    perform core.fail('FIELD_MALFORMED', 'email');
  elsif (select count(*) from jsonb_object_keys(sale.object(v_facts, 'facts'))) > 200 then
    perform core.fail('FIELD_TOO_MANY', 'facts', '200');
  end if;
  perform sale.register_crm_facts(v_facts);
  v_phone := core.phone(core.required(p_phone, 'phone'), 'phone');

  insert into sale.member (phone, level, email, registered_at, facts, name, region)
  values (v_phone, coalesce(p_level, 0), core.trimmed(p_email), coalesce(p_registered_at, core.now()), v_facts,
    core.trimmed(p_name), core.trimmed(p_region))
  on conflict (phone) do nothing
  returning * into v_member;
  if not found then
    perform core.fail('SALE_MEMBER_EXISTS') where p_only_new;
    select * into strict v_before from sale.member where phone = v_phone for no key update;
    perform core.check_version('member', v_before.id, p_version,
      core.given(sale.member_fields(p_level, p_email, p_registered_at, v_facts, p_name, p_region)));
    update sale.member
    set level = coalesce(p_level, level), email = core.trimmed(coalesce(p_email, email)),
      registered_at = coalesce(p_registered_at, registered_at), facts = facts || v_facts,
      name = core.trimmed(coalesce(p_name, name)), region = core.trimmed(coalesce(p_region, region))
    where id = v_before.id returning * into v_member;
  end if;
  perform core.record(p_actor_id, 'SAVE_MEMBER', 'member', v_member.id, jsonb_build_object(
    'level', v_member.level, 'facts', array(select jsonb_object_keys(v_facts)), 'emailGiven', p_email is not null)
    || core.changes(
      sale.member_fields(v_before.level, v_before.email, v_before.registered_at, v_before.facts, v_before.name,
        v_before.region),
      sale.member_fields(v_member.level, v_member.email, v_member.registered_at, v_member.facts, v_member.name,
        v_member.region)));
  return jsonb_build_object('memberId', v_member.id);
exception when lock_not_available or deadlock_detected then
  return core.fail_busy(sqlstate);
end $$;
call core.expose('sale.save_member', '{REVENUE_MANAGER}',
  'Create a member, or change the one with this phone number. What is left out stays, and facts are merged.');

create or replace function sale.list_members(
  p_actor_id bigint, p_keyword text = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'sale.list_members');
  return (
    with matching as not materialized (
      select * from sale.member where core.mentions(concat_ws(' ', phone, name, email), p_keyword)
    )
    select core.page(
      jsonb_agg(jsonb_build_object(
        'memberId', id, 'phone', phone, 'name', name, 'level', level, 'email', email, 'region', region,
        'registeredAt', registered_at, 'facts', facts, 'trusted', is_trusted,
        'version', core.version('member', array[id])) order by id desc),
      (select count(*) from matching))
    from (
      select * from matching order by id desc
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('sale.list_members', '{REVENUE_MANAGER}', 'List members, newest first, by phone, name or e-mail.');

-- What the server signs.
create or replace function sale.token_claims(p_member sale.member, p_channel_id bigint) returns jsonb
language sql stable as $$
  select jsonb_build_object('memberId', p_member.id, 'tokenVersion', p_member.token_version, 'channelId', p_channel_id,
    'lifetimeSeconds', date_part('epoch', core.setting('sale.token_lifetime')::interval)::bigint)
$$;

create or replace function sale.issue_token(p_actor_id bigint, p_member_id bigint, p_channel text) returns jsonb
language plpgsql volatile as $$
declare
  v_claims jsonb;
begin
  perform core.begin_command(p_actor_id, 'sale.issue_token');
  v_claims := sale.token_claims(sale.member(p_member_id), sale.channel_id(p_channel, 'channel'));
  perform core.record(p_actor_id, 'ISSUE_BUYER_TOKEN', 'member', p_member_id, jsonb_build_object('channel', p_channel));
  return v_claims;
end $$;
call core.expose('sale.issue_token', '{REVENUE_MANAGER}', 'Issue a buyer''s token, bound to one channel.',
  p_server_only => true);

create or replace function sale.revoke_tokens(p_actor_id bigint, p_member_id bigint) returns void
language plpgsql volatile as $$
begin
  perform core.begin_command(p_actor_id, 'sale.revoke_tokens');
  perform sale.member(p_member_id);
  update sale.member set token_version = default where id = p_member_id;
  perform core.record(p_actor_id, 'REVOKE_BUYER_TOKENS', 'member', p_member_id);
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate);
end $$;
call core.expose('sale.revoke_tokens', '{REVENUE_MANAGER}', 'Sign a member out everywhere.');

-- Returns the member of a token whose signature the server has checked, unless it is revoked.
create or replace function sale.signed_in(p_member_id bigint, p_token_version integer, p_fingerprint bigint = null)
returns bigint
language plpgsql stable as $$
begin
  if not exists (select from sale.member where id = p_member_id and token_version = p_token_version)
    or exists (select from core.ended_token where fingerprint = p_fingerprint)
  then
    perform core.fail('NOT_SIGNED_IN');
  end if;
  return p_member_id;
end $$;

-- What core.begin_request is to staff. `p_waited_ms` is null on a first try.
create or replace function sale.begin_request(
  p_member_id bigint, p_token_version integer, p_waited_ms integer, p_fingerprint bigint = null
) returns bigint
language sql volatile as $$
  select sale.signed_in(p_member_id, p_token_version, p_fingerprint) from core.note_waited(p_waited_ms)
$$;
