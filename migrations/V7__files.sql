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
