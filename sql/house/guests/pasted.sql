-- Guests as they are pasted from a chat. What has more than one reading is a doubt, and is never guessed.

-- What a word says of the guest before it; null if it is no such word.
create or replace function house.guest_detail(p_kind text, p_word text) returns jsonb
language sql immutable as $$
  select case
    when p_kind in ('phone', 'idNumber') then jsonb_build_object(p_kind, p_word)
    when p_kind in ('MALE', 'FEMALE') then jsonb_build_object('gender', p_kind)
    when p_kind in ('ADULT', 'CHILD', 'GUIDE', 'DRIVER') then jsonb_build_object('kind', p_kind)
    when p_kind = 'noBed' then '{"kind": "CHILD", "needsBed": false}'
    when p_kind = 'age' and (p_word like '%月' or house.number_in(p_word) < 12)
      then jsonb_build_object('remark', p_word, 'kind', 'CHILD')
    when p_kind in ('age', 'remark') then jsonb_build_object('remark', p_word) end
$$;

-- Null if the guest already has another value for it.
create or replace function house.with_detail(p_guest jsonb, p_detail jsonb) returns jsonb
language sql immutable as $$
  select p_guest || p_detail || jsonb_strip_nulls(jsonb_build_object('remark',
    nullif(concat_ws(' ', p_guest ->> 'remark', p_detail ->> 'remark'), '')))
  where not exists (select from jsonb_each(p_detail - 'remark') where p_guest -> key <> value)
$$;

-- Settles the words whose kind depends on their neighbours, and drops those that only introduce another.
-- A `heading` is a kind of guest for the names that follow it; a `prefix` is one for the next name.
create or replace function house.read_line(p_line text, p_patterns text[])
returns table (kind text, word text, is_first boolean)
language plpgsql immutable as $$
declare
  v_kinds text[];
  v_words text[];
  v_before text := 'start';
  v_in_brackets boolean := false;
  v_name_follows boolean;
begin
  -- The time that a line takes grows with the square of its length.
  if char_length(p_line) > 4000 then
    return query select 'long', left(p_line, 10), true;
    return;
  end if;
  select * into v_kinds, v_words from house.words_in(p_line, p_patterns);
  for i in 1 .. cardinality(v_kinds) loop
    select v_kinds[i], v_words[i], v_before = 'start' into kind, word, is_first;
    v_name_follows := coalesce(v_kinds[i + 1] in ('chinese', 'foreign', 'quoted'), false);
    if kind in ('open', 'close') then
      -- After a count they hold names, as in 2大1小(张伟、李梅), and else a remark.
      v_in_brackets := kind = 'open' and v_before not in ('adults', 'children', 'total');
    elsif kind in ('digits', 'phone', 'idNumber') and v_before in ('phoneLabel', 'idLabel') and word not like '%*%'
      and char_length(word) between 5 and 32
    then
      kind := case v_before when 'phoneLabel' then 'phone' else 'idNumber' end;
    elsif kind in ('phone', 'idNumber') and is_first and v_name_follows
      or kind in ('noBed', 'age') and v_before in ('adults', 'children', 'total', 'open') and not v_in_brackets
    then
      kind := 'stray';
    elsif kind = 'digits' and word ~ '^\d{1,4}$' and cardinality(v_kinds) = 1 then
      kind := 'total';
    elsif kind = 'digits' and word ~ '^\d{1,3}$' and is_first and (v_name_follows or v_words[i + 1] = E'\t') then
      kind := 'numbering';
    elsif kind in ('ADULT', 'CHILD', 'GUIDE', 'DRIVER') and v_kinds[i + 1] = 'colon' then
      kind := 'heading' || kind;
    elsif kind in ('ADULT', 'CHILD', 'GUIDE', 'DRIVER') and v_name_follows and not v_in_brackets then
      kind := case when v_before in ('start', 'break', 'numbering') then 'prefix' || kind else 'stray' end;
    elsif kind in ('chinese', 'foreign', 'unclear') and v_in_brackets then
      kind := 'remark';
    elsif kind = 'quoted' then
      select 'name', substr(word, 2, char_length(word) - 2) into kind, word;
    elsif kind in ('chinese', 'foreign') then
      -- 张伟 ZHANG WEI may be one person, and so may "Smith, John".
      kind := case when kind = 'foreign' and (v_before = 'name'
          or v_kinds[i + 1 : i + 2] = '{break,foreign}' and v_words[i + 1] = ',' and word not like '% %'
            and word not like '%/%' and i = 1 and v_kinds[5] is distinct from 'foreign')
        then 'unclear'
        when house.is_one_name(word, kind,
          v_before not in ('start', 'break', 'numbering', 'label') and v_before !~ '^(heading|prefix)') then 'name'
        else 'unclear' end;
    end if;
    continue when kind = 'colon' or word = '.' and v_before = 'phoneLabel';
    v_before := kind;
    if kind not in ('open', 'close', 'break', 'numbering', 'label', 'phoneLabel', 'idLabel') then
      return next;
    end if;
  end loop;
end $$;

-- The size of the party that these counts give; null if they might be of a part of it, or disagree.
create or replace function house.head_count(p_counts jsonb[], p_named_count integer) returns integer
language sql immutable as $$
  select coalesce(total, parts) from (
    select max(n) filter (where kind = 'total') as total, sum(n) filter (where kind <> 'total') as parts,
      count(*) filter (where kind = 'total') as total_count, bool_or(kind = 'adults') as has_adults,
      count(distinct line) filter (where kind = 'adults') as adult_lines
    from unnest(p_counts) c,
      lateral (select c ->> 'kind', c -> 'line', house.number_in(c ->> 'word')) counted (kind, line, n)
  ) said
  where total_count <= 1 and coalesce(total, parts) >= p_named_count
    and case when total is null then has_adults and adult_lines = 1
      else parts is null or parts = total or parts < total and not has_adults end
$$;

-- {"guests", "guestCount", "unnamedCount", "doubts": [{"error", "line", "text"}]}. It refuses nothing, so that an
-- import can name the cell.
create or replace function house.parse_party(p_text text) returns jsonb
language plpgsql immutable as $$
declare
  v_most_doubts constant integer := 20;
  v_patterns constant text[] := house.word_patterns();
  v_lines constant text[] := string_to_array(p_text, E'\n');
  v_word record;
  v_guests jsonb[] := '{}';
  v_guest_lines integer[] := '{}';
  v_last integer := 0;
  v_detailed jsonb;
  v_heading text;
  v_prefix text;
  v_heading_line integer;
  v_counts jsonb[] := '{}';
  v_named_count integer;
  v_count integer;
  v_error text;
  v_doubts jsonb[] := '{}';
begin
  for v_line in 1 .. cardinality(v_lines) loop
    exit when cardinality(v_doubts) >= v_most_doubts;
    -- A heading with names beside it is for that line only.
    if v_heading_line = v_guest_lines[v_last] or core.trimmed(v_lines[v_line]) is null then
      v_heading := null;
    end if;
    for v_word in select * from house.read_line(v_lines[v_line], v_patterns) loop
      v_error := null;
      if v_word.kind = 'name' then
        v_last := v_last + 1;
        v_guests[v_last] := jsonb_strip_nulls(
          jsonb_build_object('name', v_word.word, 'kind', coalesce(v_prefix, v_heading)));
        v_guest_lines[v_last] := v_line;
        v_prefix := null;
      elsif v_word.kind like 'heading%' then
        select substr(v_word.kind, 8), v_line into v_heading, v_heading_line;
      elsif v_word.kind like 'prefix%' then
        v_prefix := substr(v_word.kind, 7);
      elsif v_word.kind in ('adults', 'children', 'total') then
        v_counts := v_counts || jsonb_build_object('kind', v_word.kind, 'word', v_word.word, 'line', v_line);
      elsif v_word.kind in ('unclear', 'digits', 'long') then
        v_error := case v_word.kind when 'digits' then 'PASTED_NUMBER_UNCLEAR' when 'long' then 'PASTED_LINE_TOO_LONG'
          else 'PASTED_NOT_A_NAME' end;
      else
        v_detailed := house.with_detail(v_guests[v_last], house.guest_detail(v_word.kind, v_word.word));
        -- 儿童 alone on a line may be a heading, or be about the name above.
        if v_detailed is null or v_word.is_first and v_word.kind in ('ADULT', 'CHILD', 'GUIDE', 'DRIVER') then
          v_error := 'PASTED_WHOSE';
        else
          v_guests[v_last] := v_detailed;
        end if;
      end if;
      if v_error is not null and cardinality(v_doubts) < v_most_doubts then
        v_doubts := v_doubts || jsonb_build_object('error', v_error, 'line', v_line, 'text', v_word.word);
      end if;
    end loop;
  end loop;

  v_doubts := v_doubts || array(
    select jsonb_build_object('error', 'PASTED_TWICE', 'line', max(line), 'text', min(guest ->> 'name'))
    from unnest(v_guests, v_guest_lines) named (guest, line) group by core.name_key(guest ->> 'name')
    having count(*) > greatest(1, count(distinct coalesce(guest -> 'idNumber', guest -> 'phone'))));
  select count(*) into v_named_count from unnest(v_guests) guest
  where coalesce(guest ->> 'kind', 'ADULT') in ('ADULT', 'CHILD');
  v_count := case when v_counts = '{}' then v_named_count else house.head_count(v_counts, v_named_count) end;
  if v_count is null then
    v_doubts := v_doubts || jsonb_build_object('error', 'PASTED_COUNT_UNCLEAR', 'line', v_counts[1] -> 'line',
      'text', (select string_agg(c ->> 'word', ' ') from unnest(v_counts) c));
  end if;
  return jsonb_build_object('guests', v_guests, 'guestCount', coalesce(v_count, v_named_count),
    'unnamedCount', coalesce(v_count - v_named_count, 0), 'doubts', v_doubts);
end $$;

create or replace function house.pasted_party(p_text text) returns jsonb
language sql volatile as $$
  select house.parse_party(coalesce(core.text_up_to(p_text, 'guests', 60000), ''))
$$;

create or replace function house.preview_guests(p_actor_id bigint, p_guests text) returns jsonb
language plpgsql stable as $$
declare
  v_party jsonb;
begin
  perform core.authorize(p_actor_id, 'house.preview_guests');
  v_party := house.pasted_party(core.required(p_guests, 'guests'));
  return v_party || jsonb_build_object('doubts', array(
    select doubt - 'error' || jsonb_build_object('message', format(e.message_zh, doubt -> 'line'),
      'english', format(e.message_en, doubt -> 'line'))
    from jsonb_array_elements(v_party -> 'doubts') with ordinality doubts (doubt, n)
    join core.error e on e.name = doubt ->> 'error' order by n));
end $$;
call core.expose('house.preview_guests', '{ORDER_ENTRY}',
  'Say how a text would be read as a new order''s guests. Nothing is stored.');
