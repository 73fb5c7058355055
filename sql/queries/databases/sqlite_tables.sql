-- One row per table or view.
select 'main', name, true
from sqlite_schema
where type in ('table', 'view') and name not glob 'sqlite_*'
order by name
