-- The lists that saves have replaced. One is put back by saving it again, so that too can be undone.

call core.guard('house.replaced_list', 'Call house.save_rooming.');

-- A night's exception stays on its date, if the order has been revised since, and goes if that date has.
create or replace function house.replaced_guests(
  p_list house.replaced_list, p_current house.requirement, p_role text
) returns jsonb
language sql stable as $$
  select coalesce(jsonb_agg(guest || jsonb_build_object(
    'phone', house.masked(guest ->> 'phone', p_role), 'idNumber', house.masked(guest ->> 'idNumber', p_role),
    'nights', array(
      select night || jsonb_build_object('dayNumber', day_number)
      from jsonb_array_elements(guest -> 'nights') night,
        lateral (select p_list.start_date + (night ->> 'dayNumber')::integer - p_current.start_date) moved (day_number)
      where day_number between 1 and p_current.night_count order by day_number)) order by n), '[]')
  from jsonb_array_elements(p_list.guests) with ordinality guests (guest, n)
$$;

create or replace function house.list_replaced_rooming(
  p_actor_id bigint, p_requirement_id bigint, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
declare
  v_role constant text := core.authorize(p_actor_id, 'house.list_replaced_rooming');
  v_order_id constant bigint := (house.existing_requirement(p_requirement_id)).order_id;
  v_current house.requirement;
begin
  select * into v_current from house.requirement where order_id = v_order_id and status <> 'VOIDED';
  return (
    select core.page(jsonb_agg(jsonb_build_object('replacedAt', (list).replaced_at,
      'replacedByName', core.display_name((list).replaced_by), 'guestCount', (list).guest_count,
      'guests', house.replaced_guests(list, v_current, v_role)) order by (list).id desc),
      (select count(*) from house.replaced_list where order_id = v_order_id))
    from (
      select l as list from house.replaced_list l where order_id = v_order_id order by id desc
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown);
end $$;
call core.expose('house.list_replaced_rooming', house.readers() || '{FINANCE}',
  'List an order''s earlier rooming lists, newest first. Saving one puts it back.');
