-- How other domains name what is ours: the holder of a room, and the subject of an anomaly.

create or replace function sale.describe_holder(p_order_id bigint) returns jsonb
language sql stable as $$
  select jsonb_build_object('orderNo', order_no, 'status', status) from sale.room_order where id = p_order_id
$$;
call stock.define_holder('sale_order', 'sale.describe_holder');

create or replace function sale.describe_order(p_order_id bigint) returns text
language sql stable as $$
  select order_no from sale.room_order where id = p_order_id
$$;
call outbox.define_subject('sale_order', 'sale.describe_order');

create or replace function sale.describe_payment(p_payment_id bigint) returns text
language sql stable as $$
  select sale.describe_order(order_id) from sale.payment where id = p_payment_id
$$;
call outbox.define_subject('sale_payment', 'sale.describe_payment');

create or replace function sale.describe_campaign(p_campaign_id bigint) returns text
language sql stable as $$
  select name from sale.campaign where id = p_campaign_id
$$;
call outbox.define_subject('campaign', 'sale.describe_campaign');

create or replace function sale.describe_hotel(p_hotel_id bigint) returns text
language sql stable as $$
  select stock.hotel_name(p_hotel_id)
$$;
call outbox.define_subject('hotel', 'sale.describe_hotel');

create or replace function sale.describe_room_type(p_room_type_id bigint) returns text
language sql stable as $$
  select sale.describe_hotel(hotel_id) || ' ' || name from stock.room_type where id = p_room_type_id
$$;
call outbox.define_subject('room_type', 'sale.describe_room_type');
