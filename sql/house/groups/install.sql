\ir lifecycle.sql
\ir members.sql
\ir rooms.sql
\ir reads.sql
