{{ config(materialized='view') }}

select
    run_id,
    command,
    finished_at,
    input_hash,
    settings,
    versions,
    model,
    policy,
    split,
    cutoff,
    accept_rate,
    bad_rate,
    profit_per_1000,
    uplift_per_1000,
    auc,
    ks
from {{ source('history', 'runs') }}
order by run_id
