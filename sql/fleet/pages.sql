-- What the console's list of holds reads: with no dates, it leaves out the trips that are over.

create or replace function fleet.holds_page(
  p_actor_id bigint, p_from date, p_to date, p_status text, p_keyword text, p_needs_attention boolean, p_page integer,
  p_page_size integer
) returns jsonb
language sql stable as $$
  select fleet.list_holds(p_actor_id, coalesce(p_from, least(core.today(), p_to)), p_to, p_status, p_keyword,
    p_needs_attention, p_page, p_page_size)
$$;
