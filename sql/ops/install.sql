\ir invariants.sql
\ir locks.sql
\ir settings.sql
\ir desk.sql
\ir questions.sql
\ir outbox.sql
\ir fleet.sql
\ir sale.sql
