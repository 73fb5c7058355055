-- The rows of a model, with each column that is neither a number nor a date as text. A join gives its rows in no
-- fixed order, so a model with no `order by` is sorted: by id, or else by a hash, which favours no column.
select
    {%- for column in columns %}
    {{ column.sql }}{{ '' if column.is_number or column.is_temporal else '::varchar' }},
    {%- endfor %}
from core.{{ model | identifier }} as _cutline_result
{%- if not is_ordered and id %}
order by try_cast(_cutline_result.{{ id | identifier }}::varchar as double), _cutline_result.{{ id | identifier }}::varchar
{%- elif not is_ordered %}
order by hash(_cutline_result)
{%- endif %}
