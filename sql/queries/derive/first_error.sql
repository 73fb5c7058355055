-- Evaluates `sql` in every row, and so fails with the error of the first row that has one.
select count({{ sql }}) as value_count from {{ table }} as loan
