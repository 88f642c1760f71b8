-- A retired hotel or room type keeps its bookings, and takes no more.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (809201, 'HOTEL_RETIRED', false, '%1$s 已停用,不再接受新的预订', '%1$s is retired, and takes no new booking'),
  (809202, 'ROOM_TYPE_RETIRED', false, '%1$s %2$s 已停用,不再接受新的预订',
    '%1$s, %2$s, is retired, and takes no new booking');

create or replace function stock.is_retired(p_room_type_id bigint) returns boolean
language plpgsql stable as $$
begin
  return exists (
    select from stock.room_type t join stock.hotel h on h.id = t.hotel_id
    where t.id = p_room_type_id and not (t.active and h.active));
end $$;

create or replace function stock.fail_retired(p_room_type_id bigint) returns void
language sql volatile as $$
  select core.fail(case when h.active then 'ROOM_TYPE_RETIRED' else 'HOTEL_RETIRED' end, h.name, t.name)
  from stock.room_type t join stock.hotel h on h.id = t.hotel_id where t.id = p_room_type_id
$$;
