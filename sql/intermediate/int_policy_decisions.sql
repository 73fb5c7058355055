-- One row per visible model and account, under the chosen policy. `profit_if_accepted` is before any limit.
{{ config(materialized='view') }}

select
    model,
    split,
    row_id,
    pd,
    is_bad,
    weight,
    is_accepted,
    {{ realised_profit() }} as profit_if_accepted,
    cast(is_accepted as int) * lent_share * {{ realised_profit() }} as profit
from ({{ apply_policy(ref('stg_scores'), var('policy')) }}) as decided
