-- Writing assignments together with their stock. Every command on rows ends in house.place or house.remove_rows,
-- with the requirement's lock held.

-- Soft-deletes rows. Their holds are the caller's to release, in its one pass over the calendar.
create or replace function house.mark_removed(p_assignment_ids bigint[]) returns void
language plpgsql volatile as $$
begin
  update house.assignment set deleted_at = core.now() where id = any (p_assignment_ids);
end $$;

create or replace function house.remove_rows(p_assignment_ids bigint[]) returns void
language plpgsql volatile as $$
begin
  if cardinality(p_assignment_ids) > 0 then
    perform house.mark_removed(p_assignment_ids), stock.move_holds('assignment', p_assignment_ids, null);
  end if;
end $$;

create or replace function house.live_row_ids(p_requirement_id bigint, p_day_number integer = null) returns bigint[]
language plpgsql volatile as $$
begin
  return array(
    select id from house.assignment
    where requirement_id = p_requirement_id and deleted_at is null
      and (p_day_number is null or day_number = p_day_number));
end $$;

-- The row that an item asks for, with absent terms taken from the catalogue as it is now.
create or replace function house.row_for(p_requirement house.requirement, p_item house.item) returns house.assignment
language plpgsql volatile as $$
declare
  v_row house.assignment;
begin
  select coalesce(p_item.assignment_id, nextval('house.assignment_id_seq')), p_requirement.id, t.hotel_id, t.id,
    core.now(), p_item.day_number, p_requirement.start_date + p_item.day_number - 1, p_item.room_count,
    p_item.deduct_inventory, 'INQUIRING', p_item.room_category, coalesce(p_item.proto_price, c.proto_price),
    coalesce(p_item.settlement_price, c.settlement_price, p_item.proto_price, c.proto_price),
    coalesce(p_item.settle_type, h.settle_type), p_item.remark, p_item.replace_reason
  into v_row.id, v_row.requirement_id, v_row.hotel_id, v_row.room_type_id,
    v_row.created_at, v_row.day_number, v_row.stay_date, v_row.room_count,
    v_row.deduct_inventory, v_row.status, v_row.room_category, v_row.proto_price,
    v_row.settlement_price,
    v_row.settle_type, v_row.remark, v_row.replace_reason
  from stock.room_type t
  join stock.hotel h on h.id = t.hotel_id
  left join stock.calendar c on c.room_type_id = t.id and c.night = p_requirement.start_date + p_item.day_number - 1
  where t.id = p_item.room_type_id and t.hotel_id = p_item.hotel_id;
  if not found then
    perform core.fail('ROOM_TYPE_MISMATCH', p_item.day_number::text);
  end if;
  return v_row;
end $$;

-- Rewrites a live row under its id. Says what the row became, and whether its hold must be released or taken.
create or replace function house.rewrite_row(inout p_row house.assignment, out o_stock_moves boolean)
language plpgsql volatile as $$
declare
  v_old house.assignment;
  v_moved boolean;
begin
  select * into strict v_old from house.assignment where id = p_row.id;
  v_moved := (v_old.stay_date, v_old.room_type_id, v_old.room_count)
    <> (p_row.stay_date, p_row.room_type_id, p_row.room_count);
  o_stock_moves := v_moved or v_old.deduct_inventory <> p_row.deduct_inventory;

  if o_stock_moves and v_old.deduct_inventory and not exists (
    select from stock.hold where holder_id = v_old.id and holder_kind = 'assignment' and released_at is null
  ) then
    perform core.fail('HOLD_MISSING', v_old.day_number::text);
  end if;

  update house.assignment
  set (day_number, stay_date, hotel_id, room_type_id, room_category, room_count, deduct_inventory,
      proto_price, settlement_price, settle_type)
    = (p_row.day_number, p_row.stay_date, p_row.hotel_id, p_row.room_type_id, p_row.room_category, p_row.room_count,
      p_row.deduct_inventory, p_row.proto_price, p_row.settlement_price, p_row.settle_type),
    remark = coalesce(p_row.remark, remark),
    replace_reason = coalesce(p_row.replace_reason, replace_reason),
    -- The hotel agreed to something else, so it must be asked again.
    status = case when v_moved or room_category <> p_row.room_category then 'INQUIRING' else status end
  where id = p_row.id
  returning * into p_row;
end $$;

-- Applies the items' sync flags. It locks every night that the command may go on to touch, because locking the
-- priced nights now and the held ones later would break the lock order.
create or replace function house.sync_catalogue(
  p_actor_id bigint, p_requirement house.requirement, p_items house.item[]
) returns void
language plpgsql volatile as $$
begin
  perform stock.lock_hotels(array(
    select hotel_id from unnest(p_items) where sync_proto_price or sync_settlement_price or sync_settle_type));
  perform stock.lock_nights(array(
    select (room_type_id, p_requirement.start_date + day_number - 1)::stock.room_night from unnest(p_items)
    union all
    select (room_type_id, stay_date)::stock.room_night from house.assignment
    where requirement_id = p_requirement.id and deleted_at is null));
  perform stock.write_back(p_actor_id, room_type_id, p_requirement.start_date + day_number - 1,
    case when sync_proto_price then proto_price end,
    case when sync_settlement_price then settlement_price end,
    case when sync_settle_type then settle_type end)
  from unnest(p_items);
end $$;

-- Makes each item a live row, removes `p_removed_ids`, and moves the stock for both in one pass.
-- Returns the rows in the items' order.
create or replace function house.place(
  p_actor_id bigint, p_requirement house.requirement, p_items house.item[], p_removed_ids bigint[]
) returns house.assignment[]
language plpgsql volatile as $$
declare
  v_item house.item;
  v_row house.assignment;
  v_rewritten record;
  v_rows house.assignment[];
  v_new_rows house.assignment[];
  v_syncs boolean;
  v_released_ids bigint[] := p_removed_ids;
  v_taken stock.demand[];
begin
  foreach v_item in array p_items loop
    v_rows := array_append(v_rows, house.row_for(p_requirement, v_item));
    v_syncs := v_syncs or v_item.sync_proto_price or v_item.sync_settlement_price or v_item.sync_settle_type;
  end loop;
  if v_syncs then
    perform house.sync_catalogue(p_actor_id, p_requirement, p_items);
  end if;
  if cardinality(p_removed_ids) > 0 then
    perform house.mark_removed(p_removed_ids);
  end if;

  for i in 1 .. cardinality(p_items) loop
    v_row := v_rows[i];
    if p_items[i].assignment_id is null then
      v_new_rows := array_append(v_new_rows, v_row);
    else
      v_rewritten := house.rewrite_row(v_row);
      v_rows[i] := v_rewritten.p_row;
      continue when not v_rewritten.o_stock_moves;
      v_released_ids := array_append(v_released_ids, v_row.id);
    end if;
    if v_row.deduct_inventory then
      v_taken := array_append(v_taken, (v_row.id, v_row.room_type_id, v_row.stay_date, v_row.room_count)::stock.demand);
    end if;
  end loop;

  insert into house.assignment overriding system value select * from unnest(v_new_rows);
  -- Last, so that calendar rows, which others want too, are locked for the shortest time.
  perform stock.move_holds('assignment', v_released_ids, v_taken);
  return v_rows;
end $$;

-- A row's terms, as the audit trail keeps them.
create or replace function house.terms_json(p_row house.assignment) returns jsonb
language sql stable as $$
  select jsonb_build_object('assignmentId', p_row.id, 'dayNumber', p_row.day_number, 'hotelId', p_row.hotel_id,
    'roomTypeId', p_row.room_type_id, 'roomCategory', p_row.room_category, 'roomCount', p_row.room_count,
    'deductInventory', p_row.deduct_inventory, 'protoPrice', p_row.proto_price,
    'settlementPrice', p_row.settlement_price, 'settleType', p_row.settle_type, 'remark', p_row.remark,
    'replaceReason', p_row.replace_reason)
$$;

create or replace function house.arrange(p_row house.assignment) returns text
language sql immutable as $$
  select case p_row.status when 'CONFIRMED' then 'confirmed' else 'waiting' end
$$;
