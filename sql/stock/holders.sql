-- Who holds a night. The holders belong to later domains, so each registers a function that describes its own.

delete from stock.holder_kind;

-- `p_describer` takes a holder's id, and returns any of {"orderNo", "status", "requirementId", "ownerName"}.
create or replace procedure stock.define_holder(p_kind text, p_describer regproc)
language sql as $$
  insert into stock.holder_kind (name, describer) values (p_kind, p_describer::text)
$$;

create or replace function stock.describe_holder(p_kind text, p_holder_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_describer constant text := (select describer from stock.holder_kind where name = p_kind);
  v_description jsonb;
begin
  if v_describer is not null then
    execute format('select %s($1)', v_describer::regproc) into v_description using p_holder_id;
  end if;
  return coalesce(v_description, '{}');
end $$;

create or replace function stock.list_holds(
  p_actor_id bigint, p_room_type_id bigint, p_date date, p_page integer = null, p_page_size integer = null
) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'stock.list_holds');
  perform core.plausible_date(core.required(p_date, 'date'), 'date'), stock.hotel_of(p_room_type_id);
  return (
    with open_hold as (
      select * from stock.hold where room_type_id = p_room_type_id and night = p_date and released_at is null
    )
    select core.page(
      jsonb_agg(stock.describe_holder(holder_kind, holder_id) || jsonb_build_object(
        'holderKind', holder_kind, 'holderId', holder_id, 'rooms', rooms, 'takenAt', taken_at) order by id),
      (select count(*) from open_hold))
    from (
      select * from open_hold order by id
      limit core.page_limit(p_page_size) offset core.page_offset(p_page, p_page_size)
    ) shown
  );
end $$;
call core.expose('stock.list_holds', stock.readers(), 'List who holds the rooms of one night.');
