-- One spelling: the rules by which two texts name the same thing.

-- Case, spaces and the width of letters and brackets do not tell two names apart.
create or replace function core.name_key(p_name text) returns text
language sql immutable as $$
  select lower(translate(normalize(p_name, nfkc), E' \t\r\n', ''))
$$;

-- 丽江市 is 丽江.
create or replace function core.city_key(p_city text) returns text
language sql immutable as $$
  select rtrim(core.name_key(p_city), '市')
$$;
