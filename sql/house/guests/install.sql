\ir list.sql
\ir rooming.sql
