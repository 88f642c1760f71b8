-- Counting what an import did to each row of its file.

create or replace function house.outcomes(p_entries jsonb[], p_outcome text, p_detail_field text) returns jsonb[]
language sql immutable as $$
  select array(
    select jsonb_build_object('sheet', e #> '{at,sheet}', 'row', e #> '{at,row}', 'outcome', p_outcome,
      'subject', concat_ws(' ', e ->> 'orderNo', e ->> p_detail_field))
    from unnest(p_entries) e)
$$;

-- The tally for core.conclude_import, which counts the rows that have a problem itself.
create or replace function house.tally(p_outcomes jsonb[], p_problems core.remark[], p_totals jsonb) returns jsonb
language sql immutable as $$
  with sound as (
    select r, r ->> 'outcome' as outcome from unnest(p_outcomes) r
    where (r ->> 'sheet', (r ->> 'row')::integer) not in (select sheet, row_no from unnest(p_problems))
  )
  select jsonb_build_object('totals', p_totals, 'new', count(*) filter (where outcome = 'new'),
    'changed', count(*) filter (where outcome = 'changed'), 'unchanged', count(*) filter (where outcome = 'unchanged'),
    'rows', array(
      select r from sound order by outcome = 'unchanged', r -> 'sheet', r -> 'row' limit core.most_reported()))
  from sound
$$;
