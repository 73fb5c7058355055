-- One row: for each text column of numbers in `indexes`, whether no value has over 15 whole digits.
select
    {%- for index in indexes %}
    coalesce(bool_and(not regexp_matches(c{{ index }}, '^-?\d{16}')), true),
    {%- endfor %}
from {{ relation }}
