-- What we owe each hotel: confirmed rooms in the month of their night, and penalties in that of the first night lost.

-- ROOM and PENALTY are owed. AT_RISK is what the hotel may yet bill: confirmed rooms that no itinerary needs, and
-- those that it has not been told about.
create or replace function house.charges(p_hotel_id bigint, p_from date, p_to date)
returns table (
  kind text, stay_date date, settle_type text, amount numeric, room_count integer, assignment_id bigint, task_id bigint
)
language sql stable as $$
  select case when day_number is null then 'AT_RISK' else 'ROOM' end, stay_date, settle_type,
    room_count * settlement_price, room_count, id, null::bigint
  from house.assignment
  where hotel_id = p_hotel_id and stay_date between p_from and p_to and status = 'CONFIRMED' and deleted_at is null
  union all
  select case t.status when 'OPEN' then 'AT_RISK' else 'PENALTY' end, t.first_night, t.settle_type, due.amount, null,
    null, t.id
  from house.task t
  cross join lateral (
    select coalesce(t.penalty, (select sum(house.amount_at_risk(l)) from house.task_line l where l.task_id = t.id))
  ) due (amount)
  where t.hotel_id = p_hotel_id and t.first_night between p_from and p_to and due.amount > 0
$$;

-- A hotel's totals per month and settle type.
create or replace function house.totals(p_hotel_id bigint, p_from date, p_to date)
returns table (
  month date, settle_type text, room_nights bigint, room_amount numeric, penalty_amount numeric, total_amount numeric,
  unpriced_room_nights bigint, amount_at_risk numeric
)
language sql stable as $$
  select month, settle_type,
    coalesce(sum(room_count) filter (where kind = 'ROOM'), 0),
    coalesce(sum(amount) filter (where kind = 'ROOM'), 0),
    coalesce(sum(amount) filter (where kind = 'PENALTY'), 0),
    coalesce(sum(amount) filter (where kind <> 'AT_RISK'), 0),
    coalesce(sum(room_count) filter (where kind = 'ROOM' and amount is null), 0),
    coalesce(sum(amount) filter (where kind = 'AT_RISK'), 0)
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

create or replace function house.totals_json(p_hotel stock.hotel, p_month date, p_settle_type text) returns jsonb
language sql stable as $$
  select jsonb_build_object('month', to_char(p_month, 'YYYY-MM'), 'hotelId', p_hotel.id, 'hotelName', p_hotel.name,
    'city', p_hotel.city, 'settleType', p_settle_type, 'roomNights', coalesce(sum(room_nights), 0),
    'roomAmount', coalesce(sum(room_amount), 0), 'penaltyAmount', coalesce(sum(penalty_amount), 0),
    'totalAmount', coalesce(sum(total_amount), 0), 'unpricedRoomNights', coalesce(sum(unpriced_room_nights), 0),
    'amountAtRisk', coalesce(sum(amount_at_risk), 0))
  from house.totals(p_hotel.id, p_month, house.month_end(p_month))
  where settle_type = coalesce(p_settle_type, settle_type)
$$;

-- `p_month` is a month's first day, and a null `p_settle_type` means all.
create or replace function house.statement_json(p_hotel_id bigint, p_month date, p_settle_type text) returns jsonb
language sql stable as $$
  select house.totals_json(stock.existing_hotel(p_hotel_id), p_month, p_settle_type)
  || jsonb_build_object('lines', array(
    select jsonb_build_object('kind', c.kind, 'stayDate', c.stay_date, 'requirementId', r.id, 'orderNo', o.order_no,
      'departureCode', o.departure_code, 'settleType', c.settle_type, 'roomTypeName', k.name, 'roomCount', c.room_count,
      'price', a.settlement_price, 'amount', c.amount, 'confirmationNo', a.confirmation_no,
      'note', nullif(concat_ws(':', t.acknowledged_by, t.note), ''))
    from house.charges(p_hotel_id, p_month, house.month_end(p_month)) c
    left join house.assignment a on a.id = c.assignment_id
    left join stock.room_type k on k.id = a.room_type_id
    left join house.task t on t.id = c.task_id
    join house.requirement r on r.id = coalesce(a.requirement_id,
      (select id from house.requirement where order_id = t.order_id and status <> 'VOIDED'))
    join house.tour_order o on o.id = r.order_id
    where c.kind <> 'AT_RISK' and c.settle_type = coalesce(p_settle_type, c.settle_type)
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
