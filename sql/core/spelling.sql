-- One spelling: the rules by which two texts name the same thing. A text is stored as it was given, and compared by
-- its key.

-- Case, width, accents, blanks, and the shape of a bracket, a dash or a dot do not tell two names or codes apart.
-- The brackets and dashes themselves do: YN-1(2) is not YN-12.
create or replace function core.name_key(p_name text) returns text
language sql immutable as $$
  select lower(translate(
    regexp_replace(normalize(p_name, nfkd), '[\t-\r \u00ad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060\ufeff]+', '',
      'g'),
    '[]{}【】〔〕〖〗‐‒–—―−•・’ØøŁłĐđı', '()()()()()------··''oollddi'))
$$;

-- 丽江市 is 丽江.
create or replace function core.city_key(p_city text) returns text
language sql immutable as $$
  select rtrim(core.name_key(p_city), '市')
$$;

-- Without punctuation either: for searching, where a match too many does no harm.
create or replace function core.search_key(p_text text) returns text
language sql immutable as $$
  select translate(core.name_key(p_text), '()-·.''', '')
$$;

-- As it is dialled, without China's country code.
create or replace function core.phone_key(p_phone text) returns text
language sql immutable as $$
  select regexp_replace(core.search_key(p_phone), '^(\+|00)?86(?=1[0-9]{10}$)', '')
$$;

-- Whether a search keyword, which may be a phone number, occurs in a text. `%` and `_` are ordinary characters;
-- a blank keyword matches all.
create or replace function core.mentions(p_text text, p_keyword text) returns boolean
language sql immutable as $$
  select coalesce(core.phone_key(p_keyword), '') = '' or strpos(core.search_key(p_text), core.phone_key(p_keyword)) > 0
$$;

-- Changes with any of the keys. Whatever stores keys notes it, to know when they are out of date.
create or replace function core.spelling_digest() returns text
language sql stable as $$
  select md5(string_agg(prosrc, '' order by proname)) from pg_proc
  where pronamespace = 'core'::regnamespace and proname in ('name_key', 'city_key', 'search_key', 'phone_key')
$$;

create or replace procedure core.number_twins(p_table regclass, p_keys text)
language plpgsql set search_path = holdfast_command as $$
begin
  execute format(
    'update %1$s stored set twin_no = ranked.twin_no
     from (select id, row_number() over (partition by %2$s order by id) - 1 as twin_no from %1$s) ranked
     where ranked.id = stored.id and ranked.twin_no <> stored.twin_no', p_table, p_keys);
end $$;

-- Declares an index on keys. PostgreSQL would not notice that a key's function has changed, so the index's comment
-- has their digest, and an installation that changes one builds the index again.
-- With `p_unique`, `p_definition` is a list of keys, and the table has a `twin_no` for the rows that share them.
create or replace procedure core.define_key_index(
  p_name name, p_table regclass, p_definition text, p_unique boolean = false
)
language plpgsql as $$
declare
  v_index constant text := format('%s.%I', (select relnamespace::regnamespace from pg_class where oid = p_table),
    p_name);
  v_digest constant text := md5(p_definition || p_unique || core.spelling_digest());
begin
  if obj_description(to_regclass(v_index), 'pg_class') = v_digest then
    return;
  elsif to_regclass(v_index) is not null then
    execute 'drop index ' || v_index;
  end if;

  if p_unique then
    -- No twin may be entered between the numbering and the index.
    execute format('lock %s in share row exclusive mode', p_table);
    call core.number_twins(p_table, p_definition);
    execute format('create unique index %I on %s (%s, twin_no)', p_name, p_table, p_definition);
  else
    execute format('create index %I on %s %s', p_name, p_table, p_definition);
  end if;
  execute format('comment on index %s is %L', v_index, v_digest);
  -- The planner knows nothing of a new expression until then. An empty table is better left unmeasured.
  if pg_relation_size(p_table) > 0 then
    execute format('analyze %s', p_table);
  end if;
end $$;
