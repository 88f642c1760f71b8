-- What we owe each hotel: confirmed rooms in the month of their night, and penalties in that of the first night lost.

-- For the domain that sells rooms to buyers, once the hotel has confirmed an order.
create or replace function house.owe_sold_nights(
  p_order_no text, p_room_type_id bigint, p_check_in date, p_check_out date, p_rooms integer, p_confirmation_no text,
  p_guest_name text, p_guest_phone text, p_guest_count integer
) returns void
language plpgsql volatile as $$
begin
  insert into house.sold_night (hotel_id, room_type_id, stay_date, room_count, order_no, settle_type, settlement_price,
    confirmation_no, guest_name, guest_phone, guest_count)
  select h.id, t.id, p_check_in + i, p_rooms, p_order_no, h.settle_type,
    (select coalesce(settlement_price, proto_price) from stock.price
      where room_type_id = p_room_type_id and night = p_check_in + i),
    p_confirmation_no, p_guest_name, p_guest_phone, p_guest_count
  from stock.room_type t join stock.hotel h on h.id = t.hotel_id, generate_series(0, p_check_out - p_check_in - 1) i
  where t.id = p_room_type_id;
end $$;

-- The nights already slept stay owed.
create or replace function house.cancel_sold_nights(p_order_no text) returns void
language sql volatile as $$
  delete from house.sold_night where order_no = p_order_no and stay_date >= core.today()
$$;

-- A phone that was erased stays so.
create or replace function house.rename_buyer(p_order_nos text[], p_name text, p_phone text) returns void
language sql volatile as $$
  update house.sold_night set guest_name = p_name, guest_phone = case when guest_phone is not null then p_phone end
  where order_no = any (p_order_nos)
$$;

-- What a hotel may yet bill: confirmed rooms that no itinerary needs, that it has not been told are gone, or that are
-- being asked about again. `billed_on` gives the month.
create or replace function house.risks(p_hotel_id bigint, p_from date, p_to date)
returns table (
  kind text, billed_on date, stay_date date, settle_type text, room_type_id bigint, room_count integer, price numeric,
  amount numeric, confirmation_no text, assignment_id bigint, task_id bigint
)
language sql stable as $$
  select 'READ_ONLY', stay_date, stay_date, settle_type, room_type_id, house.firm_count(a), house.known_price(a),
    house.firm_count(a) * house.known_price(a), confirmation_no, id, null::bigint
  from house.assignment a
  where hotel_id = p_hotel_id and stay_date between p_from and p_to and house.has_firm_rooms(a) and deleted_at is null
    and day_number is null
  union all
  select 'HOTEL_NOT_TOLD', t.first_night, l.stay_date, t.settle_type, l.room_type_id, l.confirmed_count - l.kept_count,
    l.settlement_price, house.amount_at_risk(l), l.confirmation_no, l.assignment_id, t.id
  from house.task t join house.task_line l on l.task_id = t.id
  where t.hotel_id = p_hotel_id and t.first_night between p_from and p_to and t.status = 'OPEN'
    and house.amount_at_risk(l) is distinct from 0
  union all
  select 'ASKED_AGAIN', a.stay_date, a.stay_date, a.settle_type, a.room_type_id, a.earlier_confirmed_count,
    a.earlier_price, a.earlier_confirmed_count * a.earlier_price, a.confirmation_no, a.id, null
  from house.rows_asked_again(p_hotel_id, p_from, p_to) a
$$;

-- ROOM, SALE and PENALTY make the total, and AT_RISK does not. An amount with no price is null.
create or replace function house.charges(p_hotel_id bigint, p_from date, p_to date)
returns table (
  kind text, stay_date date, settle_type text, amount numeric, room_count integer, assignment_id bigint, task_id bigint,
  sold_night_id bigint
)
language sql stable as $$
  select 'ROOM', stay_date, settle_type, house.firm_count(a) * house.known_price(a), house.firm_count(a), id,
    null::bigint, null::bigint
  from house.assignment a
  where hotel_id = p_hotel_id and stay_date between p_from and p_to and house.has_firm_rooms(a) and deleted_at is null
    and day_number is not null
  union all
  select 'ROOM', a.stay_date, a.settle_type, house.firm_count(a) * house.known_price(a), house.firm_count(a), a.id,
    null, null
  from house.slept_night s join house.assignment a on a.id = s.assignment_id
  where s.hotel_id = p_hotel_id and s.stay_date between p_from and p_to
  union all
  select 'SALE', stay_date, settle_type, room_count * settlement_price, room_count, null, null, id
  from house.sold_night where hotel_id = p_hotel_id and stay_date between p_from and p_to
  union all
  select 'PENALTY', first_night, settle_type, penalty, null, null, id, null
  from house.task where hotel_id = p_hotel_id and first_night between p_from and p_to and penalty > 0
  union all
  select 'AT_RISK', billed_on, settle_type, amount, null, assignment_id, task_id, null
  from house.risks(p_hotel_id, p_from, p_to)
$$;

-- A hotel's totals per month and settle type.
create or replace function house.totals(p_hotel_id bigint, p_from date, p_to date)
returns table (
  month date, settle_type text, room_nights bigint, room_amount numeric, penalty_amount numeric, total_amount numeric,
  unpriced_room_nights bigint, amount_at_risk numeric
)
language sql stable as $$
  select month, settle_type,
    coalesce(sum(room_count) filter (where kind in ('ROOM', 'SALE')), 0),
    coalesce(sum(amount) filter (where kind in ('ROOM', 'SALE')), 0),
    coalesce(sum(amount) filter (where kind = 'PENALTY'), 0),
    coalesce(sum(amount) filter (where kind <> 'AT_RISK'), 0),
    coalesce(sum(room_count) filter (where kind in ('ROOM', 'SALE') and amount is null), 0),
    case when every(kind <> 'AT_RISK' or amount is not null)
      then coalesce(sum(amount) filter (where kind = 'AT_RISK'), 0) end
  from (
    select *, date_trunc('month', stay_date::timestamp)::date as month from house.charges(p_hotel_id, p_from, p_to)
  ) dated
  group by month, settle_type
$$;

-- The first day of a month written YYYY-MM; this month's if none is given.
create or replace function house.parse_month(p_month text) returns date
language sql volatile as $$
  select case when p_month is null then date_trunc('month', core.today()::timestamp)::date
    when p_month ~ '^20[0-9]{2}-(0[1-9]|1[0-2])$' then to_date(p_month, 'YYYY-MM')
    else core.fail('FIELD_NOT_MONTH')::date end
$$;

create or replace function house.month_end(p_month date) returns date
language sql immutable as $$
  select (p_month + interval '1 month')::date - 1
$$;

-- What guests pay at the hotel's desk in a month, which is never payable. A penalty is, because nobody came to pay it;
-- and so is a sold night, whose buyer has paid us.
create or replace function house.cash_amount(p_hotel_id bigint, p_month date, p_settle_type text) returns numeric
language sql stable as $$
  select coalesce(sum(amount), 0) from house.charges(p_hotel_id, p_month, house.month_end(p_month))
  where p_settle_type = 'cash' and settle_type = 'cash' and kind = 'ROOM'
$$;

create or replace function house.totals_json(p_hotel stock.hotel, p_month date, p_settle_type text) returns jsonb
language sql stable as $$
  select jsonb_build_object('month', to_char(p_month, 'YYYY-MM'), 'hotelId', p_hotel.id, 'hotelName', p_hotel.name,
    'city', p_hotel.city, 'settleType', p_settle_type, 'roomNights', coalesce(sum(room_nights), 0),
    'roomAmount', coalesce(sum(room_amount), 0), 'penaltyAmount', coalesce(sum(penalty_amount), 0),
    'totalAmount', coalesce(sum(total_amount), 0), 'unpricedRoomNights', coalesce(sum(unpriced_room_nights), 0),
    'cashAmount', coalesce(sum(cash_amount), 0),
    'payableAmount', coalesce(sum(total_amount - cash_amount), 0),
    'amountAtRisk', case when count(amount_at_risk) = count(*) then coalesce(sum(amount_at_risk), 0) end)
  from house.totals(p_hotel.id, p_month, house.month_end(p_month)),
    house.cash_amount(p_hotel.id, p_month, settle_type) cash_amount
  where settle_type = coalesce(p_settle_type, settle_type)
$$;

-- `p_month` is a month's first day, and a null `p_settle_type` means all.
create or replace function house.statement_json(p_hotel_id bigint, p_month date, p_settle_type text) returns jsonb
language sql stable as $$
  select house.totals_json(stock.existing_hotel(p_hotel_id), p_month, p_settle_type)
  || jsonb_build_object('lines', array(
    select jsonb_build_object('kind', c.kind, 'stayDate', c.stay_date, 'requirementId', r.id,
      'orderNo', coalesce(o.order_no, s.order_no), 'departureCode', o.departure_code, 'settleType', c.settle_type,
      'roomTypeName', k.name, 'roomCount', c.room_count, 'price', coalesce(house.known_price(a), s.settlement_price),
      'amount', c.amount, 'confirmationNo', coalesce(a.confirmation_no, s.confirmation_no),
      'note', nullif(concat_ws(':', t.acknowledged_by, t.note), ''))
    from house.charges(p_hotel_id, p_month, house.month_end(p_month)) c
    left join house.assignment a on a.id = c.assignment_id
    left join house.sold_night s on s.id = c.sold_night_id
    left join stock.room_type k on k.id = coalesce(a.room_type_id, s.room_type_id)
    left join house.task t on t.id = c.task_id
    left join house.requirement r on r.id = coalesce(a.requirement_id,
      (select id from house.requirement where order_id = t.order_id and status <> 'VOIDED'))
    left join house.tour_order o on o.id = r.order_id
    where c.kind <> 'AT_RISK' and c.settle_type = coalesce(p_settle_type, c.settle_type)
    order by c.stay_date, o.order_no, s.order_no, c.assignment_id, c.task_id))
  || jsonb_build_object('atRiskLines', array(
    select jsonb_build_object('kind', c.kind, 'stayDate', c.stay_date,
      'requirementId', (select id from house.requirement where order_id = o.id and status <> 'VOIDED'),
      'orderNo', o.order_no, 'departureCode', o.departure_code, 'settleType', c.settle_type, 'roomTypeName', k.name,
      'roomCount', c.room_count, 'price', c.price, 'amount', c.amount, 'confirmationNo', c.confirmation_no,
      'note', null)
    from house.risks(p_hotel_id, p_month, house.month_end(p_month)) c
    join stock.room_type k on k.id = c.room_type_id
    join house.assignment a on a.id = c.assignment_id
    join house.requirement r on r.id = a.requirement_id
    join house.tour_order o on o.id = r.order_id
    where c.settle_type = coalesce(p_settle_type, c.settle_type)
    order by c.stay_date, o.order_no, c.assignment_id, c.task_id))
$$;

create or replace function house.read_statement(
  p_actor_id bigint, p_hotel_id bigint, p_month text = null, p_settle_type text = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'house.read_statement');
  return house.statement_json(p_hotel_id, house.parse_month(p_month), stock.settle_type(p_settle_type, 'settleType'));
end $$;
call core.expose('house.read_statement', house.money_readers(), 'Read a hotel''s statement for a month, line by line.');

create or replace function house.list_statements(
  p_actor_id bigint, p_month text = null, p_hotel_id bigint = null, p_settle_type text = null, p_page integer = null,
  p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
declare
  v_month date;
begin
  perform core.authorize(p_actor_id, 'house.list_statements');
  v_month := house.parse_month(p_month);
  perform stock.settle_type(p_settle_type, 'settleType');
  return (
    with owed as materialized (
      select h, h.id, c.settle_type
      from stock.hotel h,
        lateral (select distinct settle_type from house.charges(h.id, v_month, house.month_end(v_month))) c
      where h.id = coalesce(p_hotel_id, h.id) and c.settle_type = coalesce(p_settle_type, c.settle_type)
    )
    select core.page(jsonb_agg(house.totals_json(h, v_month, settle_type) order by id, settle_type),
      (select count(*) from owed))
    from (
      select * from owed order by id, settle_type
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('house.list_statements', house.money_readers(),
  'List what we owe for a month, per hotel and settle type.');
