-- What a constraint can say, a constraint says. A status may be only a state of its machine, on INSERT too.
-- A column that names a row and has no foreign key says why in its comment.

-- Commands read one of these before anything else, so they wait here with nothing in hand. Otherwise a busy sale
-- would hold some table below at every try.
lock table core.app_user, core.setting;

alter table house.tour_order
  add constraint status_is_known check (status in ('ACTIVE', 'EXCEPTION', 'CANCELLED')),
  add constraint exception_has_its_reason check ((status = 'EXCEPTION') = (exception_reason is not null));

alter table house.requirement
  add constraint status_is_known
    check (status in ('PENDING', 'PROCESSING', 'FINALIZED', 'REJECTED', 'VOIDED', 'CANCELLED')),
  add constraint rejected_has_its_reason check (status <> 'REJECTED' or reject_reason is not null),
  add constraint rejection_is_never_undone
    check (reject_reason is null or status in ('REJECTED', 'VOIDED', 'CANCELLED')),
  add constraint cancelled_is_not_in_exception check (status <> 'CANCELLED' or not in_exception),
  add constraint voided_has_no_read_only_rows check (status <> 'VOIDED' or not has_read_only_rows);

-- PostgreSQL prepares a table's CHECKs for each statement: together these add a tenth to a desk command's SQL.
alter table house.assignment
  add constraint status_is_known check (status in ('INQUIRING', 'CONFIRMED')),
  add constraint settle_type_is_known check (settle_type in ('cash', 'sign', 'company')),
  add constraint reply_is_known check (reply in ('YES', 'FULL', 'PARTIAL', 'PRICE')),
  add constraint reply_has_its_inquiry check (reply is null or inquiry_id is not null),
  add constraint partial_reply_offers_fewer_rooms check (
    case reply when 'PARTIAL' then (offered_count between 1 and room_count - 1) is true else offered_count is null end),
  add constraint confirmed_has_nothing_to_settle check (status <> 'CONFIRMED'
    or coalesce(reply, 'YES') = 'YES' and num_nonnulls(offered_price, held_until, earlier_count) = 0),
  add foreign key (inquiry_id) references house.inquiry;

alter table house.tour_group add constraint status_is_known check (status in ('OPEN', 'FORMED', 'DISBANDED'));

alter table house.task
  add constraint status_is_known check (status in ('OPEN', 'CLOSED')),
  add constraint settle_type_is_known check (settle_type in ('cash', 'sign', 'company')),
  -- From now on it is the command's mark, because commands may share a transaction.
  alter opened_in drop default,
  alter opened_in type text;

alter table house.slept_night add foreign key (hotel_id) references stock.hotel;

alter table house.sold_night
  add constraint settle_type_is_known check (settle_type in ('cash', 'sign', 'company')),
  add foreign key (room_type_id, hotel_id) references stock.room_type (id, hotel_id);

alter table house.receipt add constraint media_type_is_known
  check (media_type in ('image/jpeg', 'image/png', 'image/gif', 'image/webp', 'image/heic', 'application/pdf'));

alter table stock.hold add constraint holder_kind_is_known check (holder_kind in ('assignment', 'sale_order'));

alter table fleet.assignment_group
  add constraint status_is_known check (status in ('HOLDING', 'ACCEPTED', 'DECLINED', 'EXPIRED', 'CANCELLED'));

alter table sale.crm_fact add constraint kind_is_known check (kind in ('number', 'text', 'boolean'));

alter table sale.campaign
  add constraint status_is_known check (status in ('DRAFT', 'STAFF', 'SEED', 'CHANNEL', 'FULL')),
  add constraint screening_is_known check (screening in ('OFF', 'RECORD', 'ENFORCE')),
  add constraint only_draft_lacks_rules check (status = 'DRAFT' or rule_version > 0),
  add constraint stays_end_after_they_start check (stay_to >= stay_from),
  add constraint closes_after_it_opens check (closes_at > opens_at);

alter table sale.cap
  add constraint kind_is_known check (kind in ('CAMPAIGN', 'NIGHT', 'HOTEL', 'CITY_TIER', 'EXTRA')),
  add constraint unit_is_known check (unit in ('ROOM_NIGHT', 'GUEST_NIGHT', 'STAY')),
  add constraint daily_cap_has_its_night check ((kind in ('NIGHT', 'EXTRA')) = (night is not null)),
  add constraint local_cap_has_its_room_types check ((kind in ('HOTEL', 'CITY_TIER')) = (room_type_ids is not null));

-- In a batch of orders each foreign key adds 6% to the SQL, and the CHECKs together 1%.
alter table sale.room_order
  add constraint status_is_known check (
    status in ('CREATING', 'PAYING', 'PMS_CONFIRMING', 'PMS_FAILED', 'NEED_MANUAL', 'CONFIRMED', 'CANCELLED')),
  add constraint kind_is_known check (kind in ('REAL', 'SEED', 'TEST')),
  add constraint cancel_reason_is_known check (
    cancel_reason in ('BUYER', 'STAFF', 'EXPIRED', 'PAYMENT_FAILED', 'PMS_NO_ROOM', 'PMS_REFUSED', 'TEST_OVER')),
  add constraint stay_is_not_empty check (check_out > check_in and rooms > 0 and guests > 0),
  add constraint total_is_not_negative check (total >= 0),
  add constraint awaiting_payment_is_unpaid check (status not in ('CREATING', 'PAYING') or paid_at is null),
  add constraint only_paid_reaches_the_hotel check (paid_at is not null
    or status not in ('PMS_CONFIRMING', 'PMS_FAILED') and confirmed_at is null and reservation is null),
  -- A cancelled order keeps the time, if it had one.
  add constraint confirmed_has_its_time
    check (status = 'CANCELLED' or (status = 'CONFIRMED') = (confirmed_at is not null)),
  add constraint cancelled_has_its_time check ((status = 'CANCELLED') = (cancelled_at is not null)),
  add constraint cancelled_has_its_reason check (status <> 'CANCELLED' or cancel_reason is not null),
  add constraint only_cancelled_unpaid_lapses check (lapse is null or status = 'CANCELLED' and paid_at is null),
  add foreign key (member_id) references sale.member,
  add foreign key (campaign_id, rule_version) references sale.rule_set,
  -- The stock of its first night stands for its channel and its room type, whose own rows other campaigns and the desk
  -- would be locking too. This row is written under the campaign's lock, so checking it waits for nobody.
  add constraint order_draws_on_channel_stock foreign key (room_type_id, check_in, campaign_id, channel_id)
    references sale.channel_stock (room_type_id, night, campaign_id, channel_id);

alter table sale.payment
  add constraint refund_reason_is_known check (refund_reason in ('LATE', 'SECOND', 'SEED', 'CANCELLED')),
  add constraint fee_is_within_amount check (fee between 0 and amount),
  add constraint refund_has_its_reason check ((refund_due_at is null) = (refund_reason is null)),
  add constraint late_or_second_is_not_applied check ((refund_reason in ('LATE', 'SECOND')) <> is_applied),
  add constraint refunded_has_its_reference check ((refunded_at is null) = (refund_reference is null));

alter table sale.waiter
  add constraint status_is_known check (status in ('WAITING', 'OFFERED', 'LEFT', 'LAPSED')),
  add constraint stay_is_not_empty check (check_out > check_in and rooms > 0 and guests > 0),
  add constraint offered_has_its_order check ((status = 'OFFERED') = (order_no is not null)),
  add foreign key (room_type_id) references stock.room_type,
  add foreign key (order_no) references sale.room_order (order_no);

alter table sale.shortfall add foreign key (room_type_id) references stock.room_type;

alter table sale.to_share
  add foreign key (campaign_id) references sale.campaign,
  add foreign key (room_type_id) references stock.room_type;

-- Events are locked FOR NO KEY UPDATE, so checking a key to one never waits.
alter table outbox.event
  add foreign key (kind) references outbox.kind,
  add foreign key (parent_id) references outbox.event,
  add foreign key (last_replayed_by) references core.app_user;

alter table outbox.attempt
  add constraint result_is_known check (result in ('ACCEPTED', 'REFUSED', 'NOT_SENT', 'UNKNOWN', 'ALREADY_PAID',
    'DONE', 'FAILED', 'REPEATABLE', 'AWAITED', 'COMPLETED', 'ABORTED', 'DISPUTED', 'RETRY', 'DISMISSED')),
  add foreign key (event_id) references outbox.event;

alter table outbox.duplicate
  add foreign key (kind) references outbox.kind,
  add foreign key (event_id) references outbox.event;

alter table outbox.news
  add constraint news_is_known check (
    news in ('ACCEPTED', 'REFUSED', 'UNKNOWN', 'EXHAUSTED', 'NO_PARTNER', 'WITHDRAWN', 'COMPLETED', 'ABORTED')),
  add foreign key (event_id) references outbox.event;

alter table outbox.anomaly
  add constraint severity_is_known check (severity in ('CRITICAL', 'WARNING', 'HYGIENE')),
  add foreign key (type) references outbox.anomaly_type,
  add foreign key (event_id) references outbox.event,
  add foreign key (resolved_by) references core.app_user;

-- These name rows of more than one table.
comment on column core.stored_reply.user_id is 'No foreign key: a staff account''s id, or a sale member''s negated.';
comment on column core.audit.subject_id is 'No foreign key: subject_kind says of which table.';
comment on column core.transition_log.subject_id is 'No foreign key: machine says of which table.';
comment on column stock.hold.holder_id is 'No foreign key: holder_kind says of which table.';
comment on column outbox.event.subject_id is 'No foreign key: its kind''s subject_kind says of which table.';
comment on column outbox.news.subject_id is 'No foreign key: subject_kind says of which table.';
comment on column outbox.anomaly.subject_id is 'No foreign key: subject_kind says of which table.';

-- These would cost too much. Checking a key locks its parent, and transactions that share that lock make a multixact,
-- which is kept on disk until every table has been vacuumed.
comment on column core.audit.actor_id is
  'No foreign key: at 8 connections of one user, it made a multixact for every second command.';
comment on column core.transition_log.actor_id is 'No foreign key: as for core.audit.actor_id.';
comment on column stock.hold.room_type_id is
  'No foreign key: at 8 connections, one to the night made a multixact for every second desk command.';
comment on column stock.calendar.room_type_id is 'No foreign key: it doubled the cost of an import.';
comment on column sale.traffic.campaign_id is
  'No foreign key: its lock is written to the WAL, so each batch of refusals would wait for the disk.';

-- These are no fixed choice.
comment on column core.stored_reply.reply is 'The body that was answered.';
comment on column core.audit.op_type is 'Each command names its own.';
comment on column core.audit.subject_kind is 'Each command names its own.';
comment on column outbox.kind.subject_kind is 'Each domain names its own.';
comment on column outbox.news.subject_kind is 'Copied from the event''s kind.';
comment on column outbox.anomaly.subject_kind is 'Each domain names its own.';
comment on column stock.price.room_type_id is 'No foreign key: it doubled the cost of an import.';
