-- The rules, in the order of installation. The binary runs these files in one transaction when they change.

\ir core/declare.sql
\ir core/errors.sql
\ir core/clock.sql
\ir core/fields.sql
\ir core/audit.sql
\ir core/machines.sql
\ir core/commands.sql
\ir core/settings.sql
\ir core/locks.sql
\ir core/requests.sql
\ir core/users.sql
\ir core/sign_in.sql

\ir stock/errors.sql
\ir stock/locks.sql
\ir stock/hotels.sql
\ir stock/ledger.sql
\ir stock/calendar.sql
\ir stock/invariants.sql

\ir house/errors.sql
\ir house/states.sql
\ir house/access.sql
\ir house/repeat_window.sql
\ir house/items.sql
\ir house/rows.sql
\ir house/submit.sql
\ir house/confirm.sql
\ir house/clear.sql
\ir house/ownership.sql
\ir house/orders.sql
\ir house/reads.sql
\ir house/invariants.sql

\ir ops/invariants.sql
\ir ops/locks.sql
\ir ops/settings.sql
\ir ops/desk.sql

\ir core/drop_retired.sql
