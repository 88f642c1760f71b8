-- Keeping the list of towns. Hotels and orders store a city as it was typed, so no edit here rewrites one.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (809210, 'TOWN_NAME_TAKEN', false, '“%1$s”已是城市 %2$s 的名称,请先修改或删除该城市',
    '"%1$s" is a name of the town %2$s already. Edit or remove that town first'),
  (809211, 'TOWN_OWN_NEIGHBOUR', false, '“%1$s”就是这个城市,不能作为它的邻近城市',
    '"%1$s" is this town, and cannot be its neighbour');

call core.define_terms(array[['otherNames', '别名', 'the other names'], ['neighbours', '邻近城市', 'the neighbours']]);
call core.guard('stock.town', 'Call stock.create_town, stock.update_town or stock.delete_town.');
call core.guard('stock.town_name', 'Call stock.update_town.');
call core.guard('stock.town_neighbour', 'Call stock.update_town.');

create or replace function stock.existing_town(p_town_id bigint) returns stock.town
language plpgsql stable as $$
declare
  v_town stock.town;
begin
  select * into v_town from stock.town where id = p_town_id;
  if not found then
    perform core.fail('NOT_FOUND', 'townId', p_town_id::text);
  end if;
  return v_town;
end $$;

create or replace function stock.town_json(p_town stock.town) returns jsonb
language sql stable as $$
  select jsonb_build_object('townId', p_town.id, 'name', p_town.name,
    'otherNames', array(select name from stock.town_name where town_id = p_town.id and name <> p_town.name order by id),
    'neighbours', array(
      select t.name from stock.town_neighbour n join stock.town t on t.id = n.neighbour_id
      where n.town_id = p_town.id order by t.id))
$$;

-- Gives a town these names and no others. The caller holds the towns.
create or replace function stock.name_town(p_town_id bigint, p_name text, p_other_names text[]) returns void
language plpgsql volatile as $$
declare
  v_names constant text[] := p_name || stock.name_list(p_other_names, 'otherNames', 50);
begin
  perform core.fail('TOWN_NAME_TAKEN', given, t.name)
  from unnest(v_names) given join stock.town t on t.id = stock.town_id(given) where t.id <> p_town_id;
  update stock.town set name = p_name where id = p_town_id;
  delete from stock.town_name where town_id = p_town_id;
  insert into stock.town_name (town_id, name)
  select p_town_id, (array_agg(name order by n))[1] from unnest(v_names) with ordinality given (name, n)
  group by core.city_key(name) order by min(n);
end $$;

create or replace function stock.add_town(p_actor_id bigint, p_name text, p_other_names text[]) returns bigint
language plpgsql volatile as $$
declare
  v_town_id bigint;
begin
  insert into stock.town (name) values (p_name) returning id into v_town_id;
  perform stock.name_town(v_town_id, p_name, p_other_names);
  perform core.record(p_actor_id, 'CREATE_TOWN', 'town', v_town_id, stock.town_json(stock.existing_town(v_town_id)));
  return v_town_id;
end $$;

-- A neighbour that is not listed yet becomes a town.
create or replace function stock.set_neighbours(p_actor_id bigint, p_town_id bigint, p_names text[]) returns void
language plpgsql volatile as $$
declare
  v_name text;
  v_neighbour_id bigint;
begin
  delete from stock.town_neighbour where town_id = p_town_id;
  foreach v_name in array stock.name_list(p_names, 'neighbours', 50) loop
    v_neighbour_id := coalesce(stock.town_id(v_name), stock.add_town(p_actor_id, v_name, null));
    if v_neighbour_id = p_town_id then
      perform core.fail('TOWN_OWN_NEIGHBOUR', v_name);
    end if;
    insert into stock.town_neighbour values (p_town_id, v_neighbour_id) on conflict do nothing;
  end loop;
end $$;

create or replace function stock.create_town(
  p_actor_id bigint, p_name text, p_other_names text[] = null, p_neighbours text[] = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_name text;
  v_town_id bigint;
begin
  perform core.begin_command(p_actor_id, 'stock.create_town');
  v_name := core.required_text(p_name, 'name', 50);
  perform core.lock('stock:towns', 0);
  v_town_id := stock.add_town(p_actor_id, v_name, p_other_names);
  perform stock.set_neighbours(p_actor_id, v_town_id, p_neighbours);
  return jsonb_build_object('townId', v_town_id);
end $$;
call core.expose('stock.create_town', stock.keepers(), 'List a town, with its other names and its neighbours.');

create or replace function stock.update_town(
  p_actor_id bigint, p_town_id bigint, p_name text = null, p_other_names text[] = null, p_neighbours text[] = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_fields text[];
  v_was jsonb;
  v_becomes jsonb;
begin
  perform core.begin_command(p_actor_id, 'stock.update_town');
  v_fields := core.edited(jsonb_build_object('name', p_name, 'otherNames', p_other_names, 'neighbours', p_neighbours));
  perform core.lock('stock:towns', 0);
  v_was := stock.town_json(stock.existing_town(p_town_id));
  perform core.check_version('town', p_town_id, p_version, v_fields);

  perform stock.name_town(p_town_id, core.required_text(coalesce(p_name, v_was ->> 'name'), 'name', 50),
    coalesce(p_other_names, array(select jsonb_array_elements_text(v_was -> 'otherNames'))));
  if p_neighbours is not null then
    perform stock.set_neighbours(p_actor_id, p_town_id, p_neighbours);
  end if;
  v_becomes := stock.town_json(stock.existing_town(p_town_id));
  perform core.record(p_actor_id, 'UPDATE_TOWN', 'town', p_town_id, v_becomes || core.changes(v_was, v_becomes));
end $$;
call core.expose('stock.update_town', stock.keepers(), 'Change a town. What is left out stays.');

create or replace function stock.delete_town(p_actor_id bigint, p_town_id bigint, p_version text = null) returns void
language plpgsql volatile as $$
declare
  v_was jsonb;
begin
  perform core.begin_command(p_actor_id, 'stock.delete_town');
  perform core.lock('stock:towns', 0);
  v_was := stock.town_json(stock.existing_town(p_town_id));
  perform core.check_version('town', p_town_id, p_version, '{name,otherNames,neighbours}');
  perform core.record(p_actor_id, 'UPDATE_TOWN', 'town', town_id, '{"changed": ["neighbours"]}')
  from stock.town_neighbour where neighbour_id = p_town_id;
  delete from stock.town where id = p_town_id;
  perform core.record(p_actor_id, 'DELETE_TOWN', 'town', p_town_id, v_was);
end $$;
call core.expose('stock.delete_town', stock.keepers(),
  'Forget a town''s other names and neighbours. Its hotels and orders stay.');

create or replace function stock.list_towns(
  p_actor_id bigint, p_keyword text = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.list_towns');
  return (
    with matching as (
      select t.id, t from stock.town t
      where exists (select from stock.town_name where town_id = t.id and core.mentions(name, p_keyword))
    )
    select core.page(
      jsonb_agg(stock.town_json(t) || jsonb_build_object('version', core.version('town', array[id])) order by id),
      (select count(*) from matching))
    from (
      select * from matching order by id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('stock.list_towns', stock.readers(), 'List the towns that have other names or neighbours.');
