{{ config(materialized='view') }}

select
    metrics.run_id,
    metrics.model,
    metrics.split,
    runs.finished_at,
    runs.input_hash,
    metrics.policy,
    metrics.model = runs.model as is_champion,
    metrics.accounts,
    metrics.auc,
    metrics.ks,
    metrics.accept_rate,
    metrics.bad_rate,
    metrics.profit_per_1000
from {{ source('history', 'metrics') }} as metrics
inner join {{ source('history', 'runs') }} as runs on metrics.run_id = runs.run_id
order by metrics.run_id, metrics.model, metrics.split
