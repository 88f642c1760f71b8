-- With few open holds, any index of them looks free, and a release by holder read the whole of this one, dead entries
-- and all. Only a query that names a room type implies the new predicate.
drop index stock.hold_room_type_id_night_idx;
create index open_holds_by_night on stock.hold (room_type_id, night)
  where released_at is null and room_type_id is not null;
