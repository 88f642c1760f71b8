-- What we pay hotels is not for order entry, who may read the rest of an order.

create or replace function house.sees_prices(p_role text) returns boolean
language sql immutable as $$
  select p_role = any (house.money_readers() || '{SUPER_ADMIN}')
$$;

-- A reply as a role may see it. `pricesHidden` tells a hidden price from an unknown one.
-- It goes by the ending of a field's name, at any depth, so a price that a read gains later is hidden too.
-- Users' text cannot match: a quote inside a string is escaped.
create or replace function house.priced_for(p_role text, p_reply jsonb) returns jsonb
language sql immutable as $$
  select case when house.sees_prices(p_role) then p_reply || '{"pricesHidden": false}'
    else regexp_replace(p_reply::text, '(price|cost|amount)": -?[0-9.]+', '\1": null', 'gi')::jsonb
      || '{"pricesHidden": true}' end
$$;
