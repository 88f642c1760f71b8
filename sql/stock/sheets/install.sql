\ir errors.sql
\ir report.sql
\ir places.sql
\ir rates.sql
\ir export.sql
