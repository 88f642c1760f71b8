-- Order numbers and departure codes, under any of their spellings.

call core.define_key_index('one_order_per_number', 'house.tour_order', 'core.name_key(order_no)', p_unique => true);
call core.define_key_index('requirement_by_departure', 'house.requirement',
  '(core.name_key(departure_code)) where departure_code is not null');
call core.define_key_index('group_by_departure', 'house.tour_group', '(core.name_key(departure_code))');

-- The order with exactly this number, or else the only one with its key. Null if there is neither.
create or replace function house.order_id(p_order_no text) returns bigint
language sql stable as $$
  select coalesce(min(id) filter (where order_no = p_order_no), case count(*) when 1 then min(id) end)
  from house.tour_order where core.name_key(order_no) = core.name_key(p_order_no)
$$;

-- How an order number is spelled already; null for a new one.
create or replace function house.stored_order_no(p_given text) returns text
language sql stable as $$
  select order_no from house.tour_order where core.name_key(order_no) = core.name_key(p_given)
  order by order_no = p_given desc, twin_no limit 1
$$;

-- How a departure is spelled already; null for a new one. Of twins that are both in use, an exact spelling wins.
create or replace function house.stored_departure_code(p_given text) returns text
language sql stable as $$
  select departure_code from (
    select departure_code, status <> 'DISBANDED' as in_use, true as is_group, id from house.tour_group
    where core.name_key(departure_code) = core.name_key(p_given)
    union all
    select departure_code, true, false, id from house.requirement
    where core.name_key(departure_code) = core.name_key(p_given) and departure_code is not null and status <> 'VOIDED'
  ) stored
  order by in_use desc, departure_code = p_given desc, is_group desc, id limit 1
$$;

-- Checks a given code, and returns the spelling to store; null for a blank one. It locks the departure, so that two
-- callers cannot each bring a spelling of their own.
create or replace function house.departure_code(p_given text) returns text
language plpgsql volatile as $$
declare
  v_given constant text := core.trimmed(core.text_up_to(p_given, 'departureCode', 64));
begin
  if v_given is null then
    return null;
  end if;
  perform house.lock_departure(v_given);
  return coalesce(house.stored_departure_code(v_given), v_given);
end $$;
