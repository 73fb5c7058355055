-- One row: the optimizers that only add planning time to a query on one block.
select string_agg(name, ',')
from duckdb_optimizers()
where name not in ('in_clause', 'unused_columns', 'cte_inlining')
