-- Calls to outside systems. An event's life:
--
--   events.sql    a command enqueues it, in the command's own transaction
--   claims.sql    a worker leases it, commits, and only then calls the partner
--   outcomes.sql  the result is recorded: accepted, refused, not sent or unknown
--   findings.sql  an unknown result is looked up; a payment or a refund is followed until its money has moved
--   by_hand.sql   or a person says what happened
--   news.sql      the event's domain hears of it, through its hook
--
-- Event rows come last in the lock order. A worker never waits for one, and holds none while it runs a hook.

\ir registration.sql
\ir definitions.sql
\ir partners.sql
\ir events.sql
\ir anomalies/alerts.sql
\ir anomalies/open_and_close.sql
\ir outcome_hooks.sql
\ir outcomes.sql
\ir findings.sql
\ir by_hand.sql
\ir clock.sql
\ir claims.sql
\ir jobs.sql
\ir anomalies/patrol.sql
\ir anomalies/ledger.sql
\ir kinds.sql
\ir backups.sql
\ir invariants.sql
