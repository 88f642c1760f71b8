-- Screening for scripts. A signal that is absent scores nothing, so that someone with a keyboard or a screen reader,
-- who has no pointer path, passes. Only haste reaches the default threshold alone.

call core.define_setting('sale.screening_threshold', 'integer', '60',
  'The score from which an enforcing campaign refuses an order.', '1', '141');

-- In bits, over the eight directions of a path's moves: 0 for a straight line. Null under eight moves.
create or replace function sale.path_entropy(p_path jsonb) returns float8
language sql immutable as $$
  with point as (
    select place, (point ->> 'x')::float8 as x, (point ->> 'y')::float8 as y
    from jsonb_array_elements(p_path) with ordinality listed (point, place)
  ), move as (
    select x - lag(x) over (order by place) as dx, y - lag(y) over (order by place) as dy from point
  ), direction as (
    select count(*)::float8 as moves, sum(count(*)) over ()::float8 as all_moves
    from move where dx <> 0 or dy <> 0 group by (round(atan2(dy, dx) / (pi() / 4))::integer + 8) % 8
  )
  select abs(sum(moves / all_moves * ln(moves / all_moves))) / ln(2::float8) from direction where all_moves >= 8
$$;

-- A missing quote counts as haste: otherwise a script would simply leave it out.
create or replace function sale.haste_score(p_quoted_at timestamptz, p_now timestamptz) returns integer
language sql immutable as $$
  select case when p_now - p_quoted_at >= interval '500 ms' then 0 else 60 end
$$;

-- Without a path or clicks there is no fingerprint: such buyers would share it, and one block would refuse them all.
-- It is strict, so that a request without signals costs no call.
create or replace function sale.screen(
  p_signals jsonb, p_haste_score integer, out o_score integer, out o_fingerprint uuid
)
language plpgsql immutable strict as $$
declare
  v_entropy numeric;
  v_click_spread numeric;
  v_price_share numeric;
  v_locations_agree boolean;
begin
  select round(e.entropy::numeric, 2),
    (select round(stddev_pop(ms::numeric) / greatest(avg(ms::numeric), 1), 2)
      from jsonb_array_elements_text(p_signals -> 'clickIntervalsMs') ms having count(*) >= 4),
    round((p_signals ->> 'priceMs')::numeric / nullif((p_signals ->> 'pageMs')::numeric, 0), 2),
    (select count(distinct lower(core.trimmed(place))) < 2
      from jsonb_array_elements_text(p_signals -> 'locations') place)
  into v_entropy, v_click_spread, v_price_share, v_locations_agree
  from sale.path_entropy(p_signals -> 'path') e (entropy);

  o_score := p_haste_score
    + case when v_entropy < 0.5 then 25 else 0 end
    + case when v_click_spread < 0.1 then 25 else 0 end
    + case when v_price_share < 0.02 then 10 else 0 end
    + case when v_locations_agree then 0 else 20 end;
  if num_nonnulls(v_entropy, v_click_spread) > 0 then
    o_fingerprint :=
      md5(format('%s %s %s %s %s', v_entropy, v_click_spread, v_price_share, p_haste_score, v_locations_agree));
  end if;
end $$;

create or replace function sale.is_blocked(p_fingerprint uuid) returns boolean
language plpgsql stable strict as $$
begin
  return exists (select from sale.blocked_fingerprint where fingerprint = p_fingerprint);
end $$;

create or replace function sale.fingerprint(p_text text) returns uuid
language sql volatile as $$
  select (case when p_text ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$' then p_text
    else core.fail('FIELD_MALFORMED', 'fingerprint') end)::uuid
$$;

-- The block list is one audit subject, and each fingerprint is a field of it.
create or replace function sale.block_fingerprint(
  p_actor_id bigint, p_fingerprint text, p_reason text, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_fingerprint uuid;
begin
  perform core.begin_command(p_actor_id, 'sale.block_fingerprint');
  v_fingerprint := sale.fingerprint(p_fingerprint);
  perform core.lock('sale:screening', 0);
  perform core.check_version('fingerprint', 0, p_version, array[v_fingerprint::text]);
  insert into sale.blocked_fingerprint (fingerprint, reason, blocked_at)
  values (v_fingerprint, core.required_text(p_reason, 'reason', 500), core.now())
  on conflict (fingerprint) do update set reason = excluded.reason;
  perform core.record(p_actor_id, 'BLOCK_FINGERPRINT', 'fingerprint', 0,
    jsonb_build_object('fingerprint', p_fingerprint, 'reason', p_reason, 'changed', array[v_fingerprint]));
end $$;
call core.expose('sale.block_fingerprint', '{REVENUE_MANAGER}', 'Refuse a fingerprint in every enforcing campaign.');

create or replace function sale.unblock_fingerprint(p_actor_id bigint, p_fingerprint text, p_version text = null)
returns void
language plpgsql volatile as $$
declare
  v_fingerprint uuid;
begin
  perform core.begin_command(p_actor_id, 'sale.unblock_fingerprint');
  v_fingerprint := sale.fingerprint(p_fingerprint);
  perform core.lock('sale:screening', 0);
  perform core.check_version('fingerprint', 0, p_version, array[v_fingerprint::text]);
  delete from sale.blocked_fingerprint where fingerprint = v_fingerprint;
  if not found then
    perform core.fail('NOT_FOUND', 'fingerprint', p_fingerprint);
  end if;
  perform core.record(p_actor_id, 'UNBLOCK_FINGERPRINT', 'fingerprint', 0,
    jsonb_build_object('fingerprint', p_fingerprint, 'changed', array[v_fingerprint]));
end $$;
call core.expose('sale.unblock_fingerprint', '{REVENUE_MANAGER}', 'Take a fingerprint off the block list.');

create or replace function sale.list_blocked_fingerprints(
  p_actor_id bigint, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'sale.list_blocked_fingerprints');
  return (
    select core.page(
      jsonb_agg(jsonb_build_object('fingerprint', fingerprint, 'reason', reason, 'blockedAt', blocked_at,
        'version', (select core.version('fingerprint', '{0}'))) order by blocked_at desc),
      (select count(*) from sale.blocked_fingerprint))
    from (
      select * from sale.blocked_fingerprint order by blocked_at desc
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('sale.list_blocked_fingerprints', '{REVENUE_MANAGER}', 'List the blocked fingerprints, newest first.');

create or replace function sale.set_trusted(
  p_actor_id bigint, p_member_id bigint, p_trusted boolean, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was_trusted boolean;
begin
  perform core.begin_command(p_actor_id, 'sale.set_trusted');
  perform sale.member(p_member_id), core.required(p_trusted, 'trusted');
  select is_trusted into v_was_trusted from sale.member where id = p_member_id for no key update;
  perform core.check_version('member', p_member_id, p_version, '{trusted}');
  update sale.member set is_trusted = p_trusted where id = p_member_id;
  perform core.record(p_actor_id, 'SET_MEMBER_TRUSTED', 'member', p_member_id,
    jsonb_build_object('trusted', p_trusted, 'changed', array(select 'trusted' where v_was_trusted <> p_trusted)));
exception when lock_not_available or deadlock_detected then
  perform core.fail_busy(sqlstate);
end $$;
call core.expose('sale.set_trusted', '{REVENUE_MANAGER}', 'Put a member on screening''s allow list, or take them off.');

create or replace function sale.list_screened(
  p_actor_id bigint, p_campaign_id bigint, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
declare
  v_threshold constant integer := core.setting('sale.screening_threshold');
begin
  perform core.authorize(p_actor_id, 'sale.list_screened');
  perform sale.campaign(p_campaign_id);
  return (
    with suspect as (
      select member_id, null::text as order_no, score, fingerprint, at from sale.screening_refusal
      where campaign_id = p_campaign_id
      union all
      select member_id, order_no, score, fingerprint, created_at from sale.room_order
      where campaign_id = p_campaign_id
        and (score >= v_threshold or fingerprint in (select fingerprint from sale.blocked_fingerprint))
    )
    select core.page(
      jsonb_agg(jsonb_build_object(
        'memberId', m.id, 'phone', m.phone, 'trusted', m.is_trusted, 'orderNo', s.order_no, 'score', s.score,
        'fingerprint', s.fingerprint, 'blocked', sale.is_blocked(s.fingerprint) is true, 'at', s.at,
        'version', core.version('member', array[m.id]),
        'fingerprintVersion', (select core.version('fingerprint', '{0}'))
      ) order by s.at desc, s.member_id, s.order_no),
      (select count(*) from suspect))
    from (
      select * from suspect order by at desc, member_id, order_no
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) s
    join sale.member m on m.id = s.member_id
  );
end $$;
call core.expose('sale.list_screened', '{REVENUE_MANAGER}',
  'List the buyers whom screening refused, and the orders that it would have refused, newest first.');
