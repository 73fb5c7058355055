-- The rows of a snapshot, with the text columns `numbers` as doubles, and 1 and 0 in `booleans` as true and false.
select * replace (
    {%- for index in numbers %}
    c{{ index }}::double as c{{ index }},
    {%- endfor %}
    {%- for index in booleans %}
    case c{{ index }} when 1 then 'true' when 0 then 'false' else c{{ index }}::varchar end as c{{ index }},
    {%- endfor %}
)
from {{ relation }}
