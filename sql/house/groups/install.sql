\ir versions.sql
\ir lifecycle.sql
\ir members.sql
\ir disband.sql
\ir rooms.sql
\ir plan.sql
\ir confirm.sql
\ir reads.sql
