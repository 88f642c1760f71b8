-- Routes: saved lists of nights. An order copies one, so changing or removing it touches no order.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (809110, 'ROUTE_EXISTS', false, '已有名为“%1$s”的线路', 'There is a route named "%1$s" already'),
  (400, 'ROUTE_AND_NIGHTS', false, 'routeId 和 nights 只能填写一项', 'Give routeId or nights, and not both');

call core.define_terms(array[['name', '名称', 'the name'], ['nights', '每晚行程', 'the nights']]);
call core.guard('house.route', 'Call house.create_route, house.update_route or house.delete_route.');

-- Each night's city and wants. A blank city is a night with no room.
create or replace function house.parse_route_nights(p_nights jsonb) returns jsonb
language plpgsql volatile as $$
begin
  perform core.list_length(p_nights, 'nights', 366);
  return (
    select jsonb_agg(jsonb_build_object('city', city) || house.wants_json(wants) order by day_number)
    from unnest(house.parse_nights(house.counted_nights((
      select coalesce(jsonb_agg(night - 'rooms' - 'roomCount'), '[]') from jsonb_array_elements(p_nights) night
    ), 1))));
end $$;

create or replace function house.existing_route(p_route_id bigint) returns house.route
language plpgsql stable as $$
declare
  v_route house.route;
begin
  select * into v_route from house.route where id = p_route_id;
  if not found then
    perform core.fail('NOT_FOUND', 'routeId', p_route_id::text);
  end if;
  return v_route;
end $$;

-- The caller holds the routes.
create or replace function house.check_route_name(p_name text, p_own_id bigint) returns void
language plpgsql volatile as $$
begin
  perform core.fail('ROUTE_EXISTS', name) from house.route
  where core.name_key(name) = core.name_key(p_name) and id is distinct from p_own_id;
end $$;

create or replace function house.create_route(p_actor_id bigint, p_name text, p_nights jsonb) returns jsonb
language plpgsql volatile as $$
declare
  v_route house.route;
begin
  perform core.begin_command(p_actor_id, 'house.create_route');
  v_route.name := core.required_text(p_name, 'name', 100);
  v_route.nights := house.parse_route_nights(p_nights);
  perform core.lock('house:routes', 0);
  perform house.check_route_name(v_route.name, null);

  insert into house.route (name, nights) values (v_route.name, v_route.nights) returning id into v_route.id;
  perform core.record(p_actor_id, 'CREATE_ROUTE', 'route', v_route.id);
  return jsonb_build_object('routeId', v_route.id);
end $$;
call core.expose('house.create_route', '{ORDER_ENTRY}', 'Save a list of nights as a route.');

create or replace function house.update_route(
  p_actor_id bigint, p_route_id bigint, p_name text = null, p_nights jsonb = null, p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was house.route;
  v_route house.route;
begin
  perform core.begin_command(p_actor_id, 'house.update_route');
  perform core.lock('house:routes', 0);
  v_was := house.existing_route(p_route_id);
  v_route := (p_route_id, core.required_text(coalesce(p_name, v_was.name), 'name', 100),
    house.parse_route_nights(coalesce(p_nights, v_was.nights)));
  perform core.check_version('route', p_route_id, p_version,
    core.edited(jsonb_build_object('name', p_name, 'nights', p_nights)));
  perform house.check_route_name(v_route.name, p_route_id);

  update house.route set (name, nights) = (v_route.name, v_route.nights) where id = p_route_id;
  perform core.record(p_actor_id, 'UPDATE_ROUTE', 'route', p_route_id,
    core.changes(to_jsonb(v_was), to_jsonb(v_route)));
end $$;
call core.expose('house.update_route', '{ORDER_ENTRY}', 'Change a route. Orders that were entered from it stay.');

create or replace function house.delete_route(p_actor_id bigint, p_route_id bigint, p_version text = null) returns void
language plpgsql volatile as $$
declare
  v_route house.route;
begin
  perform core.begin_command(p_actor_id, 'house.delete_route');
  perform core.lock('house:routes', 0);
  v_route := house.existing_route(p_route_id);
  perform core.check_version('route', p_route_id, p_version, '{name,nights}');

  delete from house.route where id = p_route_id;
  perform core.record(p_actor_id, 'DELETE_ROUTE', 'route', p_route_id, to_jsonb(v_route) - 'id');
end $$;
call core.expose('house.delete_route', '{ORDER_ENTRY}', 'Remove a route. Orders that were entered from it stay.');

create or replace function house.list_routes(
  p_actor_id bigint, p_keyword text = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'house.list_routes');
  return (
    with matching as (select * from house.route where core.mentions(name, p_keyword))
    select core.page(jsonb_agg(jsonb_build_object('routeId', id, 'name', name, 'nights', nights,
      'version', core.version('route', array[id])) order by name, id), (select count(*) from matching))
    from (
      select * from matching order by name, id
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown);
end $$;
call core.expose('house.list_routes', house.readers(), 'List the routes.');

-- The nights of a new order: those given, or else its route's, if that is as the caller saw it.
create or replace function house.nights_to_enter(p_nights jsonb, p_route_id bigint, p_route_version text) returns jsonb
language plpgsql volatile as $$
begin
  if p_route_id is null then
    return p_nights;
  elsif p_nights is not null then
    perform core.fail('ROUTE_AND_NIGHTS');
  end if;
  perform core.check_version('route', p_route_id, p_route_version, '{nights}');
  return (house.existing_route(p_route_id)).nights;
end $$;
