-- How far each night of a requirement has got. Read-only rows have no day, so nothing here counts them.

-- `inquiring_count` leaves out the rooms that the hotel refused. `ready` is what finalize asks of a night.
create or replace function house.progress(p_requirement_id bigint, p_start_date date)
returns table (
  day_number integer, stay_date date, city text, room_count integer, confirmed_count bigint, unpriced_count bigint,
  inquiring_count bigint, refused_count bigint, short_count bigint, ready boolean
)
language sql stable as $$
  select n.day_number, p_start_date + n.day_number - 1, n.city, n.room_count, a.confirmed, a.unpriced, a.inquiring,
    a.refused, greatest(n.room_count - a.confirmed, 0),
    a.confirmed - a.unpriced >= n.room_count and a.inquiring + a.refused = 0
  from house.night n
  cross join lateral (
    select coalesce(sum(house.firm_count(a)), 0) as confirmed,
      coalesce(sum(house.firm_count(a)) filter (where house.known_price(a) is null), 0) as unpriced,
      coalesce(sum(room_count - house.firm_count(a)) filter (where reply is distinct from 'FULL'), 0) as inquiring,
      coalesce(sum(room_count - house.firm_count(a)) filter (where reply = 'FULL'), 0) as refused
    from house.assignment a
    where requirement_id = n.requirement_id and day_number = n.day_number and deleted_at is null
  ) a
  where n.requirement_id = p_requirement_id
$$;

create or replace function house.arrange_night(p_confirmed numeric, p_inquiring numeric, p_refused numeric) returns text
language sql immutable as $$
  select case when p_refused > 0 then 'problem' when p_inquiring > 0 then 'waiting'
    when p_confirmed > 0 then 'confirmed' else 'pending' end
$$;

-- The requirements that still need work and whose guests have not left. Their number does not grow with history.
create or replace view house.open_requirement as
select id, order_id, status, start_date, claimer_id, departure_code, in_exception from house.requirement
where status in ('PENDING', 'PROCESSING', 'REJECTED') and end_date > (select core.today());
