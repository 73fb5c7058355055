-- One row per table, view, materialized view and foreign table.
select nspname, relname, pg_table_is_visible(pg_class.oid)
from pg_class
inner join pg_namespace on relnamespace = pg_namespace.oid
where relkind in ('r', 'p', 'v', 'm', 'f') and nspname <> 'information_schema' and nspname !~ '^pg_'
order by nspname, relname
