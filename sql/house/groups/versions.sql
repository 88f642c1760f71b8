-- A group's version is that of its orders together.

-- With those that have left, so that their going is a change like any other.
create or replace function house.versioned_orders(p_group house.tour_group) returns bigint[]
language sql stable as $$
  select array(
    select order_id from house.requirement where departure_code = p_group.departure_code and status <> 'VOIDED'
    union
    select (detail ->> 'orderId')::bigint from core.audit
    where subject_id = p_group.id and subject_kind = 'group' and op_type = 'LEAVE_GROUP')
$$;

create or replace function house.group_version(p_group house.tour_group) returns text
language sql stable as $$
  select house.orders_version(house.versioned_orders(p_group))
$$;

-- For a command whose effect depends on which orders there are, and on their nights.
create or replace function house.check_members_seen(p_group house.tour_group, p_version text) returns void
language sql stable as $$
  select house.check_not_since(house.versioned_orders(p_group), p_version,
    '{CREATE_ORDER,IMPORT_ORDER,JOIN_GROUP,LEAVE_GROUP,CANCEL_ORDER}', 'members');
  select house.check_not_since(house.versioned_orders(p_group), p_version, '{REVISE_ORDER}', 'itinerary');
$$;

-- For a command on the rows of some nights, or of all. An order that joins may bring rows, and a revise moves the days.
create or replace function house.check_group_rows_seen(p_group house.tour_group, p_version text, p_nights date[] = null)
returns void
language sql stable as $$
  select house.check_not_since(house.versioned_orders(p_group), p_version, '{JOIN_GROUP}', 'members');
  select house.check_not_since(house.versioned_orders(p_group), p_version, '{REVISE_ORDER}', 'itinerary');
  select house.check_rows_seen(house.versioned_orders(p_group), p_version, house.deal_terms(), p_nights);
$$;
