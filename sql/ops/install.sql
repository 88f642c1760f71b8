\ir invariants.sql
\ir locks.sql
\ir settings.sql
\ir desk.sql
