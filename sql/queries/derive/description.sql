{#- What `cutline views raw.input` shows: the parsed loans, and each derived column. -#}
select
    loan.*
    {%- for column in derived %},
    {{ column.sql }} as {{ column.name | identifier }}
    {%- endfor %}
from parsed as loan
