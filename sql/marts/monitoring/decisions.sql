{{ config(materialized='view') }}

select
    batches.batch,
    applications.account_id,
    batches.promotion_id,
    promotions.run_id,
    promotions.model,
    promotions.policy,
    batches.scored_at,
    applications.pd,
    applications.score,
    applications.decision,
    applications.expected_profit,
    applications.reasons,
    applications.flags,
    applications.cluster,
    applications.gain,
    applications.loss,
    applications.is_bad,
    {{ decided_by('applications.decision', 'applications.decided_by') }} as decided_by,
    applications.application_date as applied_on,
    applications.realised,
    applications.grade,
    applications.amount_lent
from {{ ref('int_applications') }} as applications
inner join {{ source('history', 'batches') }} as batches on applications.batch_number = batches.batch_number
inner join {{ source('history', 'promotions') }} as promotions on batches.promotion_id = promotions.promotion_id
