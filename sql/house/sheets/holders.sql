create or replace function house.describe_holder(p_assignment_id bigint) returns jsonb
language sql stable as $$
  select jsonb_build_object('orderNo', o.order_no, 'status', a.status, 'requirementId', r.id,
    'ownerName', core.display_name(r.claimer_id))
  from house.assignment a
  join house.requirement r on r.id = a.requirement_id
  join house.tour_order o on o.id = r.order_id
  where a.id = p_assignment_id
$$;
call stock.define_holder('assignment', 'house.describe_holder');
