-- A town's other names, and its neighbours. Each function gives keys, to compare with core.city_key of a hotel's city.

call core.define_key_index('one_town_a_name', 'stock.town_name', 'core.city_key(name)', p_unique => true);

create or replace function stock.town_id(p_city text) returns bigint
language sql stable as $$
  select min(town_id) from stock.town_name where core.city_key(name) = core.city_key(p_city)
$$;

-- Every name of the town, in order, so that two names of one town give equal arrays.
create or replace function stock.town_keys(p_city text) returns text[]
language sql stable as $$
  select coalesce(array_agg(core.city_key(name) order by core.city_key(name)), array[core.city_key(p_city)])
  from stock.town_name where town_id = (select stock.town_id(p_city))
$$;

create or replace function stock.neighbour_keys(p_city text) returns text[]
language sql stable as $$
  select array(
    select core.city_key(n.name) from stock.town_neighbour t join stock.town_name n on n.town_id = t.neighbour_id
    where t.town_id = (select stock.town_id(p_city)))
$$;
