\ir errors.sql
\ir locks.sql
\ir hotels.sql
\ir ledger.sql
\ir calendar.sql
\ir holders.sql
\ir invariants.sql
