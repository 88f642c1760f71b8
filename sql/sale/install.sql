\ir errors.sql
\ir declare.sql
\ir states.sql
\ir turns.sql

-- Who buys, and what is sold.
\ir channels.sql
\ir members.sql
\ir sign_in.sql
\ir facts.sql
\ir conditions.sql
\ir pricing.sql
\ir counters.sql
\ir limits.sql
\ir rules.sql
\ir campaigns.sql
\ir channel_stock.sql
\ir sharing_out.sql
\ir stages.sql

-- The order path.
\ir screening.sql
\ir allowance.sql
\ir judge.sql
\ir admit.sql
\ir place.sql
\ir waiting_list.sql
\ir serve_waiters.sql

-- An order's life.
\ir messages.sql
\ir endings.sql
\ir payments.sql
\ir payment_watch.sql
\ir reservations.sql
\ir breaker.sql
\ir pms_stock.sql
\ir fix_orders.sql
\ir hotel_bills.sql

-- Reading.
\ir orders.sql
\ir buyer.sql
\ir explain.sql
\ir unmet_conditions.sql
\ir board.sql
\ir finance.sql
\ir subjects.sql
\ir invariants.sql
