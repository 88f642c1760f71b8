-- Filled from sql/, by each domain that holds stock.
create table stock.holder_kind (
  name text primary key,
  describer text not null
);
