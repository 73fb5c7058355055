-- Up to `max_rows` distinct values of a column.
select {{ 'distinct' if max_rows > 1 }} {{ name | identifier }} as value
from {{ table }}
where {{ name | identifier }} is not null
limit {{ max_rows }}
