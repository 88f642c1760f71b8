-- Filled from sql/, by each domain that holds stock.
create table stock.holder_kind (
  name text primary key,
  describer text not null
);

-- Something said of a place in a file: a catalogue entry and its values.
create type stock.remark as (sheet text, row_no integer, column_name text, error text, args text[]);

-- What a row or a cell of a rate sheet says of a run of nights. A null leaves a value as it is, and a price of NaN
-- makes it unknown. `weekdays` holds ISO digits, such as 56 for Friday and Saturday.
create type stock.rate as (
  sheet_no integer,
  row_no integer,
  column_name text,
  place_no integer,
  first_night date,
  last_night date,
  weekdays text,
  total integer,
  proto_price numeric,
  settlement_price numeric,
  list_price numeric,
  stop_sell boolean,
  release_days integer
);

-- What an order was imported from, so that the same rows are known again however the order has changed since.
create table house.imported_order (
  order_id bigint primary key references house.tour_order,
  digest bytea not null
);

-- It belongs to the order, and so outlives a revision.
create table house.receipt (
  id bigint generated always as identity primary key,
  order_id bigint not null references house.tour_order,
  file_name text not null,
  media_type text not null,
  note text,
  uploaded_by bigint not null references core.app_user,
  uploaded_at timestamptz not null,
  deleted_at timestamptz,
  digest bytea not null,
  content bytea not null
);
-- Images and PDFs are compressed already.
alter table house.receipt alter content set storage external;
create unique index one_copy_per_order on house.receipt (order_id, digest) where deleted_at is null;
