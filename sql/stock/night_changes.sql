-- Which nights a write changed, field by field, so that a later one is refused only where the two meet.
--
-- A calendar's version is its room type's. Every writer of a night's terms puts `changedNights` in an audit row of
-- the room type: {"total": "{[2027-10-01,2027-10-04)}"}.

call core.define_terms(array[
  ['total', '总房量', 'the total'],
  ['protoPrice', '协议价', 'the contract price'],
  ['settlementPrice', '结算价', 'the settlement price'],
  ['listPrice', '挂牌价', 'the list price'],
  ['groupPrice', '团队价', 'the group price'],
  ['stopSell', '销售状态', 'the stop-sell'],
  ['releaseDays', '提前截止天数', 'the release days']
]);

-- A night's terms, by the names that requests give them.
create or replace function stock.night_terms(
  p_total integer, p_proto_price numeric, p_settlement_price numeric, p_list_price numeric, p_stop_sell boolean,
  p_release_days integer, p_group_price numeric = null
) returns jsonb
language sql stable as $$
  select jsonb_build_object('total', p_total, 'protoPrice', p_proto_price, 'settlementPrice', p_settlement_price,
    'listPrice', p_list_price, 'stopSell', p_stop_sell, 'releaseDays', p_release_days, 'groupPrice', p_group_price)
$$;

-- A bit for each term that differs, because an import groups millions of nights by it. A new night's row is null.
create or replace function stock.changed_bits(
  p_before stock.priced_night, p_total integer, p_proto_price numeric, p_settlement_price numeric, p_list_price numeric,
  p_stop_sell boolean, p_release_days integer, p_group_price numeric
) returns integer
language sql immutable as $$
  select (p_total <> coalesce(p_before.total, 0))::integer
    + 2 * (p_proto_price is distinct from p_before.proto_price)::integer
    + 4 * (p_settlement_price is distinct from p_before.settlement_price)::integer
    + 8 * (p_list_price is distinct from p_before.list_price)::integer
    + 16 * (p_stop_sell <> coalesce(p_before.stop_sell, false))::integer
    + 32 * (p_release_days <> coalesce(p_before.release_days, 0))::integer
    + 64 * (p_group_price is distinct from p_before.group_price)::integer
$$;

create or replace function stock.changes_counts(p_bits integer) returns boolean
language sql immutable as $$
  select p_bits & (1 + 16 + 32) <> 0
$$;

create or replace function stock.changes_prices(p_bits integer) returns boolean
language sql immutable as $$
  select p_bits & (2 + 4 + 8 + 64) <> 0
$$;

create or replace function stock.runs_of(p_dates date[]) returns datemultirange
language sql immutable as $$
  select range_agg(daterange(night, night + 1)) from unnest(p_dates) night
$$;

-- For an audit row. Each of `p_bits` says what changed on the nights at its place in `p_nights`.
create or replace function stock.changed_nights(p_bits integer[], p_nights datemultirange[]) returns jsonb
language sql stable set datestyle = iso as $$
  select jsonb_build_object('changedNights', coalesce(jsonb_object_agg(field, nights), '{}')) from (
    select field, range_agg(run)::text as nights
    from unnest(p_bits, p_nights) alike (bits, runs), unnest(runs) run,
      (values (1, 'total'), (2, 'protoPrice'), (4, 'settlementPrice'), (8, 'listPrice'), (16, 'stopSell'),
        (32, 'releaseDays'), (64, 'groupPrice')) term (one_bit, field)
    where bits & one_bit <> 0 group by field
  ) by_field
$$;

create or replace function stock.priced_nights(p_room_type_id bigint, p_from date, p_to date)
returns stock.priced_night[]
language sql stable as $$
  select array(select n from stock.priced_night n where room_type_id = p_room_type_id and night between p_from and p_to)
$$;

create or replace function stock.night_changes(p_before stock.priced_night[], p_after stock.priced_night[])
returns jsonb
language sql stable as $$
  select stock.changed_nights(array_agg(bits), array_agg(nights)) from (
    select stock.runs_of(array_agg(a.night)) as nights,
      stock.changed_bits(b, a.total, a.proto_price, a.settlement_price, a.list_price, a.stop_sell, a.release_days,
        a.group_price) bits
    from unnest(p_after) a left join unnest(p_before) b on b.night = a.night group by bits
  ) alike
$$;

create or replace function stock.unseen_nights(p_room_type_ids bigint[], p_version text)
returns table (change core.audit, room_type_id bigint, field text, nights datemultirange)
language sql stable as $$
  select u, u.subject_id, key, value::datemultirange
  from core.unseen('room_type', p_room_type_ids, p_version) u, jsonb_each_text(u.detail -> 'changedNights')
$$;

create or replace function stock.fail_stale_night(p_change core.audit, p_fields text[], p_night date) returns void
language sql stable as $$
  select core.fail_stale(p_change, p_fields, concat_ws(' ', h.name, t.name, to_char(p_night, 'YYYY-MM-DD')))
  from stock.room_type t join stock.hotel h on h.id = t.hotel_id where t.id = p_change.subject_id
$$;

-- Refuses, naming the first such night, if any of these fields has changed on any of these nights.
create or replace function stock.check_nights_seen(
  p_room_type_id bigint, p_version text, p_dates date[], p_fields text[]
) returns void
language sql stable as $$
  select stock.fail_stale_night(change, fields, night) from (
    select u.change, n.night, array_agg(u.field order by u.field) as fields
    from stock.unseen_nights(array[p_room_type_id], p_version) u join unnest(p_dates) n (night) on u.nights @> n.night
    where u.field = any (p_fields) group by u.change, n.night order by n.night, (u.change).id desc limit 1
  ) earliest
$$;
