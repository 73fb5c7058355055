-- One row if `source` has several rows whose key is `value`.
{%- set key = keys[0] | identifier %}
select count(*) as row_count
from {{ source }}
where {{ key }}::varchar = {{ value | string | literal }} or try_cast({{ key }} as double) = try_cast({{ value | string | literal }} as double)
having count(*) > 1
