-- Up to `max_rows` rows of the first id that occurs more than once, with its row count and the number of such ids.
with repeated as (
    select {{ id | identifier }} as _cutline_id, count(*) as _cutline_row_count, count(*) over () as _cutline_id_count
    from {{ relation }}
    where {{ id | identifier }} is not null
    group by 1
    having count(*) > 1
    order by 1
    limit 1
)

select result.*, _cutline_row_count, _cutline_id_count
from {{ relation }} as result
inner join repeated on result.{{ id | identifier }} = _cutline_id
order by all
limit {{ max_rows }}
