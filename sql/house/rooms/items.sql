-- Reading the items of a submit or a move. `p_at` is what precedes a field's name in a refusal.

create or replace function house.parse_item(p_json jsonb, p_at text) returns house.item
language plpgsql volatile as $$
declare
  v house.item;
begin
  v.day_number := p_json ->> 'dayNumber';
  v.hotel_id := p_json ->> 'hotelId';
  v.room_type_id := p_json ->> 'roomTypeId';
  v.room_category := core.trimmed(p_json ->> 'roomCategory');
  v.room_count := p_json ->> 'roomCount';
  v.deduct_inventory := p_json ->> 'deductInventory';

  -- The checks that name the field are costly to prepare, so an item that is plainly sound skips them.
  if (v.day_number > 0 and v.room_count between 1 and 999 and char_length(v.room_category) < 20
    and v.hotel_id is not null and v.room_type_id is not null) is not true
  then
    perform core.required(p_json ->> field, p_at || field)
    from unnest('{dayNumber,hotelId,roomTypeId,roomCount}'::text[]) field;
    perform core.in_range(v.day_number, p_at || 'dayNumber', 1, 2147483647),
      core.in_range(v.room_count, p_at || 'roomCount', 1, 1000000),
      core.required_text(v.room_category, p_at || 'roomCategory', 64);
  end if;

  -- Most items take the catalogue's terms, and skip this.
  if p_json ?| '{protoPrice,settlementPrice,settleType,remark,replaceReason}' then
    v.proto_price := core.money((p_json ->> 'protoPrice')::numeric, p_at || 'protoPrice');
    v.settlement_price := core.money((p_json ->> 'settlementPrice')::numeric, p_at || 'settlementPrice');
    v.settle_type := stock.settle_type(p_json ->> 'settleType', p_at || 'settleType');
    v.remark := core.text_up_to(p_json ->> 'remark', p_at || 'remark', 1000);
    v.replace_reason := core.trimmed(core.text_up_to(p_json ->> 'replaceReason', p_at || 'replaceReason', 256));
    v.sync_proto_price := (p_json ->> 'syncProtocolPrice')::boolean and v.proto_price is not null;
    v.sync_settlement_price := (p_json ->> 'syncSettlementPrice')::boolean and v.settlement_price is not null;
    v.sync_settle_type := (p_json ->> 'syncSettleType')::boolean and v.settle_type is not null;
    v.calendar_version := p_json ->> 'calendarVersion';
    v.hotel_version := p_json ->> 'hotelVersion';
  end if;
  return v;
end $$;

-- Comes after the shape of every item, so it is no part of house.parse_item.
create or replace function house.check_deduction_stated(p_items house.item[]) returns void
language plpgsql volatile as $$
declare
  v_item house.item;
begin
  foreach v_item in array p_items loop
    if v_item.deduct_inventory is null then
      perform core.fail('DEDUCT_UNSTATED', v_item.day_number::text);
    end if;
  end loop;
end $$;

create or replace function house.parse_items(p_json jsonb) returns house.item[]
language plpgsql volatile as $$
declare
  v_count constant integer := core.list_length(p_json, 'items', 1000);
  v_items house.item[];
  v_unstated boolean;
begin
  if v_count = 0 then
    perform core.fail('NO_ITEMS');
  end if;
  for i in 0 .. v_count - 1 loop
    v_items[i + 1] := house.parse_item(p_json -> i, 'items[' || i || '].');
    v_unstated := v_unstated or v_items[i + 1].deduct_inventory is null;
  end loop;
  if v_unstated then
    perform house.check_deduction_stated(v_items);
  end if;
  return v_items;
end $$;
