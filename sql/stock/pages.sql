-- What the console's calendar reads: some days from a date, or from today.

create or replace function stock.calendar_page(p_actor_id bigint, p_hotel_id bigint, p_from date, p_days integer)
returns jsonb
language sql stable as $$
  select stock.read_hotel_calendar(p_actor_id, p_hotel_id, first_night, first_night + p_days - 1)
  from coalesce(p_from, core.today()) first_night
$$;
