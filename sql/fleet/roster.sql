-- Drivers and vehicles.

-- Without the blanks and dots that people type into a plate, so that one vehicle cannot be entered twice.
create or replace function fleet.plate(p_value text) returns text
language sql volatile as $$
  select core.required_text(
    upper(regexp_replace(normalize(core.text_up_to(p_value, 'plate', 32), nfkc), '[\s·•・.-]', '', 'g')), 'plate', 32)
$$;

-- The caller holds the fleet.
create or replace function fleet.check_new_driver(p_driver fleet.driver) returns void
language plpgsql volatile as $$
begin
  perform core.fail('DRIVER_EXISTS', name) from fleet.driver
  where phone = p_driver.phone and core.name_key(name) = core.name_key(p_driver.name);
end $$;

create or replace function fleet.create_driver(p_actor_id bigint, p_name text, p_phone text) returns jsonb
language plpgsql volatile as $$
declare
  v_driver fleet.driver;
begin
  perform core.begin_command(p_actor_id, 'fleet.create_driver');
  v_driver.name := core.required_text(p_name, 'name', 50);
  v_driver.phone := core.phone(core.required(p_phone, 'phone'), 'phone');
  perform fleet.lock();
  perform fleet.check_new_driver(v_driver);

  insert into fleet.driver (name, phone) values (v_driver.name, v_driver.phone) returning id into v_driver.id;
  perform core.record(p_actor_id, 'CREATE_DRIVER', 'driver', v_driver.id);
  return jsonb_build_object('driverId', v_driver.id);
end $$;
call core.expose('fleet.create_driver', fleet.managers(), 'Add a driver.');

create or replace function fleet.update_driver(
  p_actor_id bigint, p_driver_id bigint, p_name text = null, p_phone text = null, p_active boolean = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was fleet.driver;
  v_driver fleet.driver;
begin
  perform core.begin_command(p_actor_id, 'fleet.update_driver');
  perform fleet.lock();
  select * into v_was from fleet.driver where id = p_driver_id;
  if not found then
    perform core.fail('NOT_FOUND', 'driverId', p_driver_id::text);
  end if;
  v_driver := (p_driver_id, core.required_text(coalesce(p_name, v_was.name), 'name', 50),
    core.phone(coalesce(p_phone, v_was.phone), 'phone'), coalesce(p_active, v_was.active));
  perform core.check_version('driver', p_driver_id, p_version,
    core.given(jsonb_build_object('name', p_name, 'phone', p_phone, 'active', p_active)));
  perform core.fail('STILL_HELD', v_driver.name) from fleet.assignment_group g
  where not v_driver.active and g.driver_id = p_driver_id and g.last_day >= core.today() and fleet.is_live(g);
  -- A stored twin can be edited.
  if v_driver.phone <> v_was.phone or core.name_key(v_driver.name) <> core.name_key(v_was.name) then
    perform fleet.check_new_driver(v_driver);
  end if;

  update fleet.driver set (name, phone, active) = (v_driver.name, v_driver.phone, v_driver.active)
  where id = p_driver_id;
  perform core.record(p_actor_id, 'UPDATE_DRIVER', 'driver', p_driver_id,
    jsonb_build_object('active', v_driver.active) || core.changes(to_jsonb(v_was), to_jsonb(v_driver)));
exception when unique_violation then
  perform core.fail('DRIVER_EXISTS', v_driver.name);
end $$;
call core.expose('fleet.update_driver', fleet.managers(),
  'Change a driver. What is left out stays. A notice that has not left goes to the new number.');

create or replace function fleet.create_vehicle(p_actor_id bigint, p_plate text, p_seats integer) returns jsonb
language plpgsql volatile as $$
declare
  v_vehicle fleet.vehicle;
begin
  perform core.begin_command(p_actor_id, 'fleet.create_vehicle');
  v_vehicle.plate := fleet.plate(p_plate);
  v_vehicle.seats := core.in_range(core.required(p_seats, 'seats'), 'seats', 1, 200);
  perform fleet.lock();

  insert into fleet.vehicle (plate, seats) values (v_vehicle.plate, v_vehicle.seats)
  on conflict do nothing
  returning id into v_vehicle.id;
  if not found then
    perform core.fail('PLATE_TAKEN', v_vehicle.plate);
  end if;
  perform core.record(p_actor_id, 'CREATE_VEHICLE', 'vehicle', v_vehicle.id,
    jsonb_build_object('plate', v_vehicle.plate, 'seats', v_vehicle.seats));
  return jsonb_build_object('vehicleId', v_vehicle.id);
end $$;
call core.expose('fleet.create_vehicle', fleet.managers(), 'Add a vehicle.');

create or replace function fleet.update_vehicle(
  p_actor_id bigint, p_vehicle_id bigint, p_plate text = null, p_seats integer = null, p_active boolean = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_was fleet.vehicle;
  v_vehicle fleet.vehicle;
begin
  perform core.begin_command(p_actor_id, 'fleet.update_vehicle');
  perform fleet.lock();
  select * into v_was from fleet.vehicle where id = p_vehicle_id;
  if not found then
    perform core.fail('NOT_FOUND', 'vehicleId', p_vehicle_id::text);
  end if;
  v_vehicle := (p_vehicle_id, fleet.plate(coalesce(p_plate, v_was.plate)),
    core.in_range(coalesce(p_seats, v_was.seats), 'seats', 1, 200), coalesce(p_active, v_was.active));
  perform core.check_version('vehicle', p_vehicle_id, p_version,
    core.given(jsonb_build_object('plate', p_plate, 'seats', p_seats, 'active', p_active)));
  perform core.fail('STILL_HELD', v_vehicle.plate) from fleet.assignment_group g
  where not v_vehicle.active and g.vehicle_id = p_vehicle_id and g.last_day >= core.today() and fleet.is_live(g);

  update fleet.vehicle set (plate, seats, active) = (v_vehicle.plate, v_vehicle.seats, v_vehicle.active)
  where id = p_vehicle_id;
  perform core.record(p_actor_id, 'UPDATE_VEHICLE', 'vehicle', p_vehicle_id,
    jsonb_build_object('plate', v_vehicle.plate, 'seats', v_vehicle.seats, 'active', v_vehicle.active)
      || core.changes(to_jsonb(v_was), to_jsonb(v_vehicle)));
exception when unique_violation then
  perform core.fail('PLATE_TAKEN', v_vehicle.plate);
end $$;
call core.expose('fleet.update_vehicle', fleet.managers(), 'Change a vehicle. What is left out stays.');

create or replace function fleet.list_drivers(
  p_actor_id bigint, p_keyword text = null, p_active boolean = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'fleet.list_drivers');
  return (
    with matching as (
      select * from fleet.driver
      where core.mentions(name || ' ' || phone, p_keyword) and active = coalesce(p_active, active)
    )
    select core.page(
      jsonb_agg(jsonb_build_object('driverId', id, 'name', name, 'phone', phone, 'active', active,
        'version', core.version('driver', array[id])) order by id),
      (select count(*) from matching))
    from (
      select * from matching order by id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('fleet.list_drivers', fleet.managers(), 'List drivers.');

create or replace function fleet.list_vehicles(
  p_actor_id bigint, p_keyword text = null, p_active boolean = null, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'fleet.list_vehicles');
  return (
    with matching as (
      select * from fleet.vehicle where core.mentions(plate, p_keyword) and active = coalesce(p_active, active)
    )
    select core.page(
      jsonb_agg(jsonb_build_object('vehicleId', id, 'plate', plate, 'seats', seats, 'active', active,
        'version', core.version('vehicle', array[id])) order by id),
      (select count(*) from matching))
    from (
      select * from matching order by id limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('fleet.list_vehicles', fleet.managers(), 'List vehicles.');
