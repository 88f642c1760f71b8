-- The one order of all locks. A command waits for a lock only if it ranks after all that the command holds, and within
-- a space goes by name and then by id. A lock that is only tried, or skipped when taken, may be taken at any time.
-- After a wait, read again whatever chose the lock.
--
-- A space with a colon is of advisory locks, and `%` stands for a name. The others are tables, whose rows are locked.
-- Every test fails if a command breaks this order: see tests/it/support/lock_order.sql.
create or replace function core.lock_order() returns table (rank integer, space text, protects text)
language sql immutable as $$
  values
    (1, 'core:migrator', 'the schema and the rules'),
    (2, 'core:reply:%', 'an Idempotency-Key'),
    (3, 'core:users', 'the accounts'),
    (4, 'core:settings', 'the settings'),
    (5, 'outbox:partners', 'the list of partners'),
    (6, 'outbox:clock', 'the mending after a clock step'),
    (7, 'outbox:anomaly', 'an anomaly, against other people'),
    (8, 'house:order:import', 'the importing of orders'),
    (9, 'house:req:SUBMIT', 'a requirement''s repeat window'),
    (10, 'house:req:CONFIRM_DAY%', 'a day''s repeat window'),
    (11, 'house:group:write:%', 'a departure and its group'),
    (12, 'house:req:write', 'a requirement, its order and its rows'),
    (13, 'fleet:retry', 'the retrying of a hold''s notice'),
    (14, 'fleet:write', 'the whole fleet'),
    (15, 'sale:codes', 'the budget of sign-in codes'),
    (16, 'sale:phone:%', 'a phone''s codes and its account'),
    (17, 'sale:screening', 'the blocked fingerprints'),
    (18, 'sale:factors', 'the pricing factors'),
    (19, 'sale:channels', 'the channels'),
    (20, 'sale.room_order', 'a sale order and its payments'),
    (21, 'sale:waits', 'a member''s places on waiting lists'),
    (22, 'sale:quotas', 'a campaign''s channel quotas'),
    (23, 'sale:campaign', 'a campaign, its counters and its waiting list'),
    (24, 'stock.hotel', 'a hotel, and the making of its nights'),
    (25, 'stock.calendar', 'a night''s rooms, in the order that stock.period explains'),
    (26, 'sale:breaker', 'a hotel''s breaker'),
    (27, 'outbox.event', 'an event and its anomalies')
$$;

-- Immutable, so the planner works it out once and no lock pays for a query.
create or replace function core.lock_spaces() returns text[]
language sql immutable as $$
  select array(select space from core.lock_order() order by rank)
$$;

-- A mistyped space would be a lock that excludes nobody.
create or replace function core.listed_space(p_space text) returns text
language plpgsql immutable as $$
begin
  if not p_space like any (core.lock_spaces()) then
    raise exception 'the lock space % is not in core.lock_order', p_space using errcode = 'undefined_object';
  end if;
  return p_space;
end $$;
