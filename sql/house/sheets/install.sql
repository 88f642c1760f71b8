\ir holders.sql
