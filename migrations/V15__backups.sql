-- Each backup that was made or tried. A dump cannot hold its own row, which is written once the dump is whole.
create table outbox.backup (
  id bigint generated always as identity primary key,
  kind text not null check (kind in ('DAILY', 'MANUAL')),
  finished_at timestamptz not null,
  file text,
  bytes bigint,
  error text,
  constraint whole_or_failed check (num_nonnulls(file, bytes) = case when error is null then 2 else 0 end)
);
