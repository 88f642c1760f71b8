-- The proposal for an order, for many, and for a group. None of them writes or locks.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (809300, 'TOO_MANY_ORDERS', false, '一次最多处理 %1$s 个订单,这次有 %2$s 个,请分批',
    'One call takes at most %1$s orders, and this has %2$s: send them in parts');

create or replace function house.check_order_count(p_list jsonb, p_field text, p_most_orders integer) returns void
language plpgsql volatile as $$
declare
  v_count constant integer := core.list_length(p_list, p_field, 2147483647);
begin
  if v_count = 0 then
    perform core.fail('FIELD_REQUIRED', p_field);
  elsif v_count > p_most_orders then
    perform core.fail('TOO_MANY_ORDERS', p_most_orders::text, v_count::text);
  end if;
end $$;

-- Each once, in the order given.
create or replace function house.distinct_requirement_ids(p_ids bigint[], p_most_orders integer) returns bigint[]
language plpgsql volatile as $$
begin
  perform house.check_order_count(to_jsonb(p_ids), 'requirementIds', p_most_orders);
  return array(
    select core.required(id, 'requirementIds') from unnest(p_ids) with ordinality given (id, place)
    group by id order by min(place));
end $$;

-- Null if any is unknown.
create or replace function house.total_of(p_costs jsonb) returns numeric
language plpgsql immutable as $$
begin
  return (
    select case when count(cost) = count(*) then coalesce(sum(cost::numeric), 0) end
    from jsonb_array_elements_text(p_costs) cost);
end $$;

create or replace function house.plan_json(p_stays jsonb) returns jsonb
language sql immutable as $$
  select jsonb_build_object('stays', p_stays, 'items', jsonb_path_query_array(p_stays, '$[*].choice.items[*]'),
    'totalCost', house.total_of(jsonb_path_query_array(p_stays, '$[*].choice.cost')),
    'doubtful', p_stays @> '[{"doubtful": true}]')
$$;

-- A proposal for each, in the order given.
create or replace function house.proposals(p_requirement_ids bigint[], p_language text) returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
begin
  return (
    with party as (
      select party_no, jsonb_agg(stay order by stay ->> 'firstNight') filter (where stay is not null) as stays
      from (
        select * from house.proposed_stays(p_requirement_ids, false, p_language)
        union all select generate_subscripts(p_requirement_ids, 1), null
      ) listed group by party_no
    )
    select coalesce(jsonb_agg(house.plan_json(coalesce(stays, '[]')) || jsonb_build_object('requirementId', r.id,
      'orderNo', (select order_no from house.tour_order where id = r.order_id), 'claimerId', r.claimer_id,
      'open', house.takes_proposal(r), 'version', house.requirement_version(r)) order by party_no), '[]')
    from party, house.existing_requirement(p_requirement_ids[party_no]) r);
end $$;

create or replace function house.read_proposal(p_actor_id bigint, p_requirement_id bigint, p_language text = null)
returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'house.read_proposal');
  return house.proposals(array[core.required(p_requirement_id, 'requirementId')], house.checked_language(p_language))
    -> 0;
end $$;
call core.expose('house.read_proposal', '{HOUSE_COORDINATOR,HOUSE_LEAD}',
  'Propose a hotel for each stay of an order that lacks rooms, with reasons and runners-up.');

create or replace function house.list_proposals(p_actor_id bigint, p_requirement_ids bigint[], p_language text = null)
returns jsonb
language plpgsql stable as $$
declare
  v_records jsonb;
begin
  perform core.authorize(p_actor_id, 'house.list_proposals');
  v_records :=
    house.proposals(house.distinct_requirement_ids(p_requirement_ids, 2000), house.checked_language(p_language));
  return jsonb_build_object('records', v_records,
    'totalCost', house.total_of(jsonb_path_query_array(v_records, '$[*].totalCost')));
end $$;
call core.expose('house.list_proposals', '{HOUSE_COORDINATOR,HOUSE_LEAD}',
  'Propose hotels for up to 2,000 orders together, so that no room is promised twice. It writes nothing.');

create or replace function house.read_group_proposal(p_actor_id bigint, p_group_id bigint, p_language text = null)
returns jsonb
language plpgsql stable as $$
declare
  v_group house.tour_group;
  v_stays jsonb;
begin
  perform core.authorize(p_actor_id, 'house.read_group_proposal');
  v_group := house.existing_group(p_group_id);
  select coalesce(jsonb_agg(stay order by stay ->> 'firstNight', stay ->> 'city'), '[]') into v_stays
  from house.proposed_stays(array(select id from house.members(v_group)), true, house.checked_language(p_language));
  return house.plan_json(v_stays) || jsonb_build_object('groupId', v_group.id,
    'departureCode', v_group.departure_code, 'claimerId', v_group.claimer_id, 'version', house.group_version(v_group));
end $$;
call core.expose('house.read_group_proposal', '{HOUSE_COORDINATOR,HOUSE_LEAD}',
  'Propose one hotel for each stay of a group, at its group prices.');
