-- The limits that OpenAPI shows. They are read from the calls of the checks in fields.sql, so each is written once.

-- For each function, the nearest check of each field: in its own body, or in what it calls. A field is `nested` where
-- its name follows a prefix, as an item's does. A limit that is not a literal number is not found.
create or replace function core.field_limits(p_functions text[]) returns jsonb
language sql stable set jit = off as $$
  with recursive ours as materialized (
    select pronamespace::regnamespace || '.' || proname collate "default" as name, prosrc collate "default"
    from pg_proc
    where pronamespace::regnamespace::text !~ '^(pg_|information_schema|public)'
  ), calls as materialized (
    select distinct name, found[1] as callee from ours, regexp_matches(prosrc, '([a-z]+\.[a-z_]+)\(', 'g') found
  ), checks as materialized (
    select name, found[1] as check_name, found[2] = '||' as nested, found[3] as field, found[4]::bigint as first_number,
      found[5]::bigint as second_number
    from ours, regexp_matches(prosrc, 'core\.(text_up_to|required_text|in_range|list_length)\('
      || '(?:[^()]|\((?:[^()]|\([^()]*\))*\))*(,|\|\|)\s+''(\w+)'', (\d+)(?:, (\d+))?\)', 'g') found
  ), reached (root, name, depth) as (
    select root, root, 0 from unnest(p_functions) root
    union
    select root, callee, depth + 1 from reached join calls using (name) where depth < 4
  ), nearest as (
    select distinct on (root, field, nested, json_type) root, field, nested, json_type, keywords
    from reached join checks using (name), lateral (
      select case check_name when 'in_range' then 'integer' when 'list_length' then 'array' else 'string' end,
        case check_name
          when 'in_range' then jsonb_build_object('minimum', first_number, 'maximum', second_number)
          when 'list_length' then jsonb_build_object('maxItems', first_number)
          else jsonb_build_object('maxLength', first_number)
        end
    ) described (json_type, keywords)
    order by root, field, nested, json_type, depth, first_number
  )
  select coalesce(jsonb_agg(jsonb_build_object(
    'function', root, 'field', field, 'nested', nested, 'jsonType', json_type, 'keywords', keywords
  ) order by nested), '[]') from nearest
$$;
