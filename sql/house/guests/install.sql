\ir errors.sql
\ir pasted_words.sql
\ir pasted.sql
\ir list.sql
\ir replaced.sql
\ir rooming.sql
\ir hotel_list.sql
