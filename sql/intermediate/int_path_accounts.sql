-- One row per account on which the hidden models are judged, with a column of pds for each of them.
-- A row per model and account would be many times the size of the book.
{% set positions = var('path_positions', []) %}

select
    row_id,
    {%- for position in positions %}
    scores.units_{{ position }},
    {%- endfor %}
    split = 'train' as is_train,
    gain,
    loss,
    {{ outcome_sums('') }}
from {{ ref('stg_accounts') }} as accounts
{%- if positions %}
inner join {{ source('raw', 'path_scores') }} as scores using (row_id)
where is_bad is not null and weight > 0
{%- else %}
where false
{%- endif %}
