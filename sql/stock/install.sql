\ir errors.sql
\ir locks.sql
\ir hotels.sql
\ir ledger.sql
\ir calendar.sql
\ir holders.sql
\ir sheets/install.sql
\ir invariants.sql
