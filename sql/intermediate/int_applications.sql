-- One row per decision, with its date and the latest that is known of its outcome.
{{ config(materialized='view') }}

with latest as (
    select batch_number, row_id, is_bad, realised
    from {{ source('history', 'outcomes') }}
    qualify row_number() over (partition by batch_number, row_id order by revision desc) = 1
)

select
    decisions.*,
    coalesce(decisions.applied_on, batches.applied_on) as application_date,
    latest.is_bad,
    latest.realised
from {{ source('history', 'decisions') }} as decisions
inner join {{ source('history', 'batches') }} as batches on decisions.batch_number = batches.batch_number
left join latest on decisions.batch_number = latest.batch_number and decisions.row_id = latest.row_id
