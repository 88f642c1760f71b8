create or replace function ops.check_invariants() returns table (invariant text, subject text, detail text)
language sql stable as $$
  select * from stock.violations
  union all
  select * from house.violations
$$;
comment on function ops.check_invariants is
  'A row per broken invariant, worked out afresh from the base rows in one snapshot. No rows means that all hold.';
