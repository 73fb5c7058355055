-- One row per visible model and train account on which the champion is chosen, with its out-of-fold pd.
with sampled as (
    select row_id
    from {{ source('raw', 'book') }}
    where split = 'train' and draw <= {{ var('selection_max_draw', -1) }}
),

scores as (
    select
        model,
        scores.row_id,
        {{ 'coalesce(refitted.pd, scores.pd)' if var('has_fold_scores', false) else 'scores.pd' }} as pd,
        is_bad,
        weight,
        gain,
        loss,
        {{ realised_profit() }} as profit_if_accepted
    from {{ ref('stg_scores') }} as scores
    inner join sampled on scores.row_id = sampled.row_id
    {%- if var('has_fold_scores', false) %}
    left join {{ source('raw', 'fold_scores') }} as refitted
        on scores.position = refitted.position and scores.row_id = refitted.row_id
    {%- endif %}
),

judged as (
    select *, {{ breaks_even() }} as breaks_even from scores
)

select model, row_id, pd, is_bad, weight, cast(is_accepted as int) * lent_share * profit_if_accepted as profit
from ({{ apply_policy('judged', var('policy')) }}) as decided
