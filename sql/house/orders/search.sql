-- Listing and searching requirements. Each filter reaches its matches by index, so history does not slow it.

-- Trigrams suit Latin letters and digits. Chinese is indexed by character: two make a name, too few for a trigram.
call core.define_key_index('order_by_trigram', 'house.tour_order',
  'using gin (core.name_key(order_no) gin_trgm_ops) with (fastupdate = off)');
call core.define_key_index('order_by_character', 'house.tour_order',
  'using gin (string_to_array(core.name_key(order_no), null)) with (fastupdate = off)');
call core.define_key_index('guest_by_character', 'house.guest',
  'using gin (string_to_array(core.search_key(name), null)) with (fastupdate = off)');
call core.define_key_index('guest_by_phone', 'house.guest', '(core.phone_key(phone)) where phone is not null');
call core.define_key_index('row_by_confirmation', 'house.assignment',
  '(core.search_key(confirmation_no)) where confirmation_no is not null');

-- A requirement's `cities` are stored as keys: a common city is filtered row by row, too often to work each one out.
create or replace procedure house.refresh_city_keys()
language plpgsql set search_path = holdfast_command as $$
begin
  perform from pg_attribute
  where attrelid = 'house.requirement'::regclass and attname = 'cities'
    and col_description(attrelid, attnum) = core.spelling_digest();
  if not found then
    execute format('comment on column house.requirement.cities is %L', core.spelling_digest());
    update house.requirement r set cities = n.cities
    from (select requirement_id, array_agg(distinct core.city_key(city)) as cities from house.night group by 1) n
    where n.requirement_id = r.id and not (r.cities @> n.cities and r.cities <@ n.cities);
  end if;
end $$;
call house.refresh_city_keys();

-- The orders with the keyword in their number or in a guest's name, or as a whole phone number, departure code or
-- confirmation number. A removed row's counts too: its hotel may still ring about it. The planner takes a key for much
-- cheaper to work out than it is, so it is kept from scanning.
create or replace function house.orders_matching(p_keyword text) returns bigint[]
language plpgsql stable set plan_cache_mode = force_custom_plan set enable_seqscan = off as $$
declare
  v_code constant text := nullif(core.name_key(p_keyword), '');
  v_words constant text := nullif(core.search_key(p_keyword), '');
  v_phone constant text := nullif(core.phone_key(p_keyword), '');
  v_has_trigram constant boolean := v_code ~ '[a-z0-9]{3}';
  v_pattern constant text := '%' || regexp_replace(v_code, '[\\%_]', '\\\&', 'g') || '%';
begin
  return array(
    select id from house.tour_order where v_has_trigram and core.name_key(order_no) like v_pattern
    union all
    select id from house.tour_order
    where not v_has_trigram and string_to_array(core.name_key(order_no), null) @> string_to_array(v_code, null)
      and strpos(core.name_key(order_no), v_code) > 0
    union all
    select order_id from house.guest
    where string_to_array(core.search_key(name), null) @> string_to_array(v_words, null)
      and strpos(core.search_key(name), v_words) > 0
    union all
    select order_id from house.guest where core.phone_key(phone) = v_phone and phone is not null
    union all
    select order_id from house.requirement
    where core.name_key(departure_code) = v_code and departure_code is not null and status <> 'VOIDED'
    union all
    select r.order_id from house.assignment a join house.requirement r on r.id = a.requirement_id
    where core.search_key(a.confirmation_no) = v_words and a.confirmation_no is not null);
end $$;

-- The requirements with a live row at a hotel. Only confirmed rows are indexed by hotel, which keeps a submit cheap;
-- the others belong to unfinished requirements.
create or replace function house.requirements_at(p_hotel_id bigint, p_from date, p_to date) returns bigint[]
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
begin
  return array(
    select requirement_id from house.assignment a
    where hotel_id = p_hotel_id and stay_date between p_from and p_to and house.has_firm_rooms(a)
      and deleted_at is null
    union all
    select requirement_id from house.assignment
    where deleted_at is null and hotel_id = p_hotel_id and stay_date between p_from and p_to
      and requirement_id = any (array(
        select id from house.requirement
        where status in ('PENDING', 'PROCESSING') and end_date > p_from and start_date <= p_to
          and claimer_id is not null
        union all
        select id from house.requirement where has_read_only_rows)));
end $$;

-- `p_from` and `p_to` bound the arrival; `p_stay_date` is any night. Voided requirements show only when asked for.
-- A group's order is PENDING even while its coordinator works on it, so `p_status` takes two more values: IN_HAND is
-- all unfinished work that has an owner, and WITH_GROUP the groups' unfinished orders.
create or replace function house.list_requirements(
  p_actor_id bigint, p_scope text = null, p_status text = null, p_keyword text = null, p_city text = null,
  p_claimer_id bigint = null, p_from date = null, p_to date = null, p_hotel_id bigint = null, p_stay_date date = null,
  p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan set max_parallel_workers_per_gather = 0 as $$
declare
  v_scope text;
  v_keyword constant text := core.trimmed(p_keyword);
  v_town_keys constant text[] := case when core.trimmed(p_city) is not null then stock.town_keys(p_city) end;
  v_order_ids bigint[];
  v_ids bigint[];
  v_total bigint;
begin
  perform core.authorize(p_actor_id, 'house.list_requirements');
  v_scope := core.one_of(coalesce(p_scope, 'all'), 'scope', '{pool,mine,all}');
  perform core.one_of(p_status, 'status',
      '{PENDING,PROCESSING,FINALIZED,REJECTED,CANCELLED,VOIDED,IN_HAND,WITH_GROUP}'),
    core.text_up_to(v_keyword, 'keyword', 100);
  if v_keyword is not null then
    v_order_ids := house.orders_matching(v_keyword);
  end if;
  if p_hotel_id is not null then
    v_ids := house.requirements_at(p_hotel_id, coalesce(p_stay_date, p_from, '-infinity'),
      coalesce(p_stay_date, 'infinity'));
  end if;

  -- The arrays are in subqueries so that the planner probes for their entries, and does not weigh each one first.
  with matching as materialized (
    select r.id, r.start_date from house.requirement r
    where (v_scope <> 'pool' or r.status = 'PENDING' and r.departure_code is null)
      and (v_scope <> 'mine' or r.claimer_id = p_actor_id)
      and (r.status = p_status or p_status is null and r.status <> 'VOIDED'
        or p_status = 'IN_HAND' and r.status in ('PENDING', 'PROCESSING') and r.claimer_id is not null
        or p_status = 'WITH_GROUP' and r.status = 'PENDING' and r.departure_code is not null)
      and (p_claimer_id is null or r.claimer_id = p_claimer_id)
      and (p_from is null or r.start_date >= p_from)
      and (p_to is null or r.start_date <= p_to)
      and (p_stay_date is null or p_hotel_id is not null or daterange(r.start_date, r.end_date) @> p_stay_date)
      and (v_town_keys is null or r.cities && v_town_keys)
      and (v_keyword is null or r.order_id = any ((select v_order_ids)::bigint[]))
      and (p_hotel_id is null or r.id = any ((select v_ids)::bigint[]))
    order by r.start_date, r.id limit house.count_limit(p_page, p_page_size)
  )
  select (select count(*) from matching),
    array(select id from matching limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size))
  into v_total, v_ids;

  return core.page(
    (select jsonb_agg(house.requirement_json(r) order by start_date, id)
      from house.requirement r where id = any (v_ids)), v_total);
end $$;
call core.expose('house.list_requirements', house.readers(),
  'List the pool, your own requirements or all, soonest arrival first; search by guest, order, hotel or date.');
