-- One row per table or view that the user may see.
select table_schema, table_name, table_schema = database()
from information_schema.tables
where table_schema not in ('information_schema', 'mysql', 'performance_schema', 'sys')
order by table_schema, table_name
