-- A confirmed order is owed to its hotel, so it goes on the hotel's statement. A test order reaches no hotel.

create or replace function sale.follow_hotel_bill() returns trigger
language plpgsql volatile as $$
begin
  if new.status = 'CONFIRMED' then
    perform house.owe_sold_nights(new.order_no, new.room_type_id, new.check_in, new.check_out, new.rooms,
      new.reservation);
  else
    perform house.cancel_sold_nights(new.order_no);
  end if;
  return null;
end $$;

call core.define_trigger('follow_hotel_bill', 'after update of status', 'sale.room_order',
  $$for each row when ((old.status = 'CONFIRMED') <> (new.status = 'CONFIRMED') and new.kind <> 'TEST')
    execute function sale.follow_hotel_bill()$$);
