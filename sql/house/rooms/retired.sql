-- No row is placed in a retired room type, moved there, or given more rooms there, whichever command writes it.

create or replace function house.insist_on_room_in_use() returns trigger
language plpgsql volatile as $$
declare
  v_in_use boolean;
begin
  -- The foreign key would take this lock too, and give a 500 if a merge had moved the room type meanwhile.
  select t.active and h.active into v_in_use from stock.room_type t, stock.hotel h
  where t.id = new.room_type_id and t.hotel_id = new.hotel_id and h.id = new.hotel_id for key share of t;
  if not found then
    perform stock.existing_hotel(new.hotel_id);
  elsif not v_in_use then
    perform stock.fail_retired(new.room_type_id);
  end if;
  return new;
end $$;

call core.define_trigger('in_use_when_placed', 'before insert', 'house.assignment',
  'for each row execute function house.insist_on_room_in_use()');
call core.define_trigger('in_use_when_changed', 'before update of room_type_id, stay_date, room_count',
  'house.assignment', $$for each row
    when (new.room_type_id <> old.room_type_id or new.stay_date <> old.stay_date or new.room_count > old.room_count)
    execute function house.insist_on_room_in_use()$$);
