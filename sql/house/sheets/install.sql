\ir errors.sql
\ir holders.sql
\ir receipts.sql
\ir tally.sql
\ir entries.sql
\ir orders.sql
\ir rooming.sql
\ir exports.sql
