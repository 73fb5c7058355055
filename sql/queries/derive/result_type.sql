-- One row: the type of `sql`.
select column_type from (describe select try({{ sql }}) from {{ table }} as loan)
