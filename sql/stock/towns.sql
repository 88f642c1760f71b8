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

-- One key for all the names of a town, for comparing two cities.
create or replace function stock.town_key(p_city text) returns text
language plpgsql stable as $$
declare
  v_key constant text := core.city_key(p_city);
begin
  return coalesce((
    select min(core.city_key(other.name)) from stock.town_name given join stock.town_name other using (town_id)
    where core.city_key(given.name) = v_key), v_key);
end $$;

-- Where a night in this town looks for hotels: in the town, or among its neighbours if it has no room type in use.
create or replace function stock.serving_keys(p_city text) returns text[]
language plpgsql stable as $$
declare
  v_own constant text[] := stock.town_keys(p_city);
begin
  if exists (
    select from stock.hotel h join stock.room_type t on t.hotel_id = h.id
    where core.city_key(h.city) = any (v_own) and h.active and t.active
  ) then
    return v_own;
  end if;
  return stock.neighbour_keys(p_city);
end $$;
