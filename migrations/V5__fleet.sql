create schema fleet;

create table fleet.driver (
  id bigint generated always as identity primary key,
  name text not null,
  phone text not null,
  active boolean not null default true,
  -- A family or a bus company may share one phone.
  unique (phone, name)
);

create table fleet.vehicle (
  id bigint generated always as identity primary key,
  plate text not null unique,
  seats integer not null check (seats > 0),
  active boolean not null default true
);

create table fleet.assignment_group (
  id bigint generated always as identity primary key,
  status text not null default 'HOLDING',
  generation bigint not null default 1,
  driver_id bigint not null references fleet.driver,
  vehicle_id bigint not null references fleet.vehicle,
  first_day date not null,
  last_day date not null check (last_day >= first_day),
  order_id bigint references house.tour_order,
  expires_at timestamptz not null,
  note text,
  -- A range of one id stands in for equality, which GiST has only with an extension.
  constraint driver_is_held_once exclude using gist (
    int8range(driver_id, driver_id, '[]') with &&, daterange(first_day, last_day, '[]') with &&
  ) where (status in ('HOLDING', 'ACCEPTED')),
  constraint vehicle_is_held_once exclude using gist (
    int8range(vehicle_id, vehicle_id, '[]') with &&, daterange(first_day, last_day, '[]') with &&
  ) where (status in ('HOLDING', 'ACCEPTED'))
);
create index on fleet.assignment_group (driver_id, last_day);
create index on fleet.assignment_group (vehicle_id, last_day);
create index on fleet.assignment_group (last_day);
create index on fleet.assignment_group (expires_at) where status = 'HOLDING';

-- What one generation tells its driver. How far that has got is the outbox event's to say.
create table fleet.hold_notification (
  id bigint generated always as identity primary key,
  assignment_group_id bigint not null references fleet.assignment_group,
  generation bigint not null,
  outbox_event_id bigint not null unique references outbox.event,
  token_digest bytea not null unique,
  phoned_at timestamptz,
  -- A retry's lock while it reads the partner's log, when it has no transaction to hold one.
  look_up_lease uuid,
  look_up_until timestamptz,
  unique (assignment_group_id, generation),
  constraint lease_has_an_end check ((look_up_lease is null) = (look_up_until is null))
);

create table fleet.hold_notification_retry_attempt (
  id bigint generated always as identity primary key,
  assignment_group_id bigint not null,
  generation bigint not null,
  attempt_id text not null,
  status text not null check (status in ('ACCEPTED', 'SUCCEEDED', 'AMBIGUOUS', 'REJECTED')),
  result_note text not null,
  reason text not null,
  operator_id bigint not null references core.app_user,
  created_at timestamptz not null,
  foreign key (assignment_group_id, generation) references fleet.hold_notification (assignment_group_id, generation)
);
create unique index one_result_per_attempt
  on fleet.hold_notification_retry_attempt (assignment_group_id, generation, attempt_id);
