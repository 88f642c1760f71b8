-- Eligibility, explained on a schedule: a condition that no member meets is a slip in a rule, or a CRM gone quiet.

call outbox.define_anomaly_type('SALE_CONDITION_UNMET', 'WARNING', '特卖的购买条件没有会员满足',
  '抽查的会员都不满足这些条件。请核对规则和 CRM 发来的会员资料。有会员满足后本条自动消除;本就如此的,手工关闭即可。',
  p_roles => '{REVENUE_MANAGER}');

-- The reasons of such conditions, or null. Only those about the member alone can be tried without a stay.
create or replace function sale.unmet_conditions(p_campaign sale.campaign) returns text
language plpgsql stable as $$
declare
  v_most_members constant integer := 10000;
  v_now constant timestamptz := core.now();
  v_rules constant sale.rule_set := sale.rules(p_campaign);
  v_members constant bigint := (select count(*) from sale.member);
begin
  return (
    with tried as materialized (
      select sale.buyer_facts(m, null, null, v_rules.facts_used, v_now) as facts
      from sale.member m where hashint8(m.id) % (1 + v_members / v_most_members) = 0
    )
    select string_agg(sale.reason(condition), ';' order by place)
    from rows from (jsonb_array_elements(v_rules.eligibility), unnest(v_rules.condition_tests))
      with ordinality listed (condition, test, place)
    where case
      when (select bool_and(core.trimmed(comparison ->> 'fact') ~ '^(member|crm)\.') from sale.comparisons(condition))
      then (select true from tried where sale.holds(test, facts, '{}') limit 1) is null and v_members > 0 end);
end $$;

-- What a person has settled is not raised again, unless the finding or the rules change.
create or replace function sale.check_eligibility() returns boolean
language plpgsql volatile as $$
declare
  v_type constant text := 'SALE_CONDITION_UNMET';
  v_campaign sale.campaign;
  v_finding jsonb;
begin
  for v_campaign in select * from sale.campaign order by id loop
    v_finding := case when v_campaign.status <> 'DRAFT' and core.now() < v_campaign.closes_at
      then jsonb_build_object('conditions', sale.unmet_conditions(v_campaign), 'ruleVersion', v_campaign.rule_version)
    end;
    if v_finding ->> 'conditions' is null then
      perform outbox.resolve_anomaly(v_type, 'campaign', v_campaign.id, 'no condition is unmet');
    elsif not exists (
      select from outbox.anomaly
      where (type, subject_id, evidence) = (v_type, v_campaign.id, v_finding) and resolution <> 'CLEARED')
    then
      perform outbox.open_anomaly(v_type, 'campaign', v_campaign.id, v_finding);
    end if;
  end loop;
  return false;
end $$;
call outbox.define_job('sale.check_eligibility', '5 minutes', 'Looks for conditions of a sale that no member meets.');
