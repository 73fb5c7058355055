-- The first account whose `column` is invalid, with its cells, and the number of such rows.
select
    {{ table.key_sql }} as account_id,
    {%- for cell in table.cells %}
    coalesce(cast(codes.{{ cell }} as varchar), '') as {{ cell }},
    {%- endfor %}
    count(*) over () as row_count
from {{ macros.join_codes(table.cells) }}
where not coalesce(isfinite(codes.{{ column }}), false)
order by all
limit 1
