-- One row per model and account with a known outcome.
{{ config(materialized='view') }}

select
    models.model,
    scores.position,
    scores.row_id,
    scores.pd,
    scores.score,
    accounts.split,
    accounts.is_bad,
    accounts.weight,
    accounts.amount,
    accounts.gain,
    accounts.loss,
    {%- if var('realised', none) %}
    accounts.realised,
    {%- endif %}
    {{ breaks_even() }} as breaks_even
from {{ source('raw', 'scores') }} as scores
inner join {{ source('raw', 'models') }} as models on scores.position = models.position
inner join {{ ref('stg_accounts') }} as accounts on scores.row_id = accounts.row_id
where accounts.is_bad is not null  -- an unknown outcome is neither good nor bad
    and accounts.weight > 0
