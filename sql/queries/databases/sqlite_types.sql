-- One row: for each of the `count` columns of `select`, 0 if it has only integers, 1 if only numbers, and otherwise 2.
-- A double cannot hold an integer of over 15 digits, so a column that has one beside a real is text.
with cutline_source ({% for index in range(count) %}c{{ index }}{{ ', ' if not loop.last }}{% endfor %}) as (
    {{ select }}
)

select
    {%- for index in range(count) %}
    case max(case typeof(c{{ index }}) when 'null' then 0 when 'integer' then 0 when 'real' then 1 else 2 end)
        when 0 then 0
        when 1 then 1 + max(typeof(c{{ index }}) = 'integer' and c{{ index }} not between -1e15 and 1e15)
        else 2
    end{{ ',' if not loop.last }}
    {%- endfor %}
from cutline_source
