-- One row: the rows of `source` whose key is not in `result`, and the rows of `result` whose key is not in `source`.
{%- set condition = 'source.' ~ keys[0] | identifier ~ ' = result.' ~ keys[1] | identifier %}
select
    (select count(*) from {{ source }} as source anti join {{ result }} as result on {{ condition }}) as lost_count,
    (select count(*) from {{ result }} as result anti join {{ source }} as source on {{ condition }}) as unmatched_count
