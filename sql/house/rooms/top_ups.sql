-- A top-up is a confirmed row that has grown: an inquiry for the added rooms alone. Where another inquiry would be
-- removed, it is withdrawn, and its firm rooms are a confirmed row again. house.reopen_row begins one.

-- The row with the count, the price and the stock of its firm rooms.
create or replace function house.without_top_up(p_row house.assignment) returns house.assignment
language plpgsql immutable as $$
declare
  v_firm house.assignment := p_row;
begin
  if p_row.tops_up then
    v_firm.status := 'CONFIRMED';
    v_firm.tops_up := false;
    v_firm.room_count := house.firm_count(p_row);
    v_firm.settlement_price := house.known_price(p_row);
    v_firm.deduct_inventory := house.firm_allotment(p_row) > 0;
    v_firm.partial_allotment := house.partial_allotment(house.firm_allotment(p_row), v_firm.room_count);
  end if;
  return v_firm;
end $$;

-- The row's hold is the caller's to move.
create or replace function house.withdraw_top_up(p_row house.assignment) returns house.assignment
language plpgsql volatile as $$
declare
  v_firm house.assignment := house.without_top_up(p_row);
begin
  if house.known_count(p_row) > v_firm.room_count then
    perform house.tell_hotel(p_row, v_firm.room_count);
  end if;
  update house.assignment
  set (status, room_count, settlement_price, deduct_inventory, partial_allotment)
      = (v_firm.status, v_firm.room_count, v_firm.settlement_price, v_firm.deduct_inventory, v_firm.partial_allotment),
    inquiry_id = null, reply = null, offered_count = null, offered_price = null, offered_by_link = false,
    repriced = false, held_until = null, reply_note = null, tops_up = false,
    earlier_count = null, earlier_confirmed_count = null, earlier_price = null, earlier_allotment = null
  where id = p_row.id
  returning * into v_firm;
  return v_firm;
end $$;

-- Withdraws those of the rows that are top-ups. The caller audits the terms, releases the holds of `o_ids`, and takes
-- `o_taken`, as after house.place.
create or replace function house.withdraw_top_ups(
  p_assignment_ids bigint[], out o_ids bigint[], out o_overwritten jsonb[], out o_taken stock.demand[]
)
language plpgsql volatile as $$
declare
  v_old house.assignment;
  v_new house.assignment;
begin
  for v_old in select * from house.assignment where id = any (p_assignment_ids) and tops_up order by id loop
    v_new := house.withdraw_top_up(v_old);
    o_ids := array_append(o_ids, v_new.id);
    o_overwritten := array_append(o_overwritten, house.overwritten_json(v_old, v_new));
    if v_new.deduct_inventory then
      o_taken := array_append(o_taken,
        (v_new.id, v_new.room_type_id, v_new.stay_date, house.allotment_count(v_new))::stock.demand);
    end if;
  end loop;
end $$;
