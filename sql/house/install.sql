\ir errors.sql
\ir states.sql
\ir access.sql
\ir versions.sql
\ir repeat_window.sql
\ir items.sql
\ir tasks.sql
\ir removal.sql
\ir rows.sql
\ir progress.sql
\ir stays.sql

\ir submit.sql
\ir confirm.sql
\ir single_row.sql
\ir clear.sql
\ir ownership.sql
\ir finalize.sql
\ir guests/install.sql
\ir orders.sql
\ir revise.sql
\ir inquiries.sql
\ir replies.sql

\ir reads.sql
\ir search.sql
\ir groups/install.sql
\ir hand_over.sql

\ir candidates.sql
\ir history.sql
\ir statements.sql
\ir questions.sql
\ir todos.sql
\ir invariants.sql
