-- One row per batch and date on which accepted loans that are now bad were first known to be.
with bads as (
    select outcomes.batch_number, outcomes.row_id, min(as_of) as as_of
    from {{ source('history', 'outcomes') }} as outcomes
    inner join {{ ref('int_applications') }} as applications
        on outcomes.batch_number = applications.batch_number and outcomes.row_id = applications.row_id
    where outcomes.is_bad and applications.is_bad and decision = 'accept'
    group by outcomes.batch_number, outcomes.row_id
)

select batch_number, as_of, count(*) as bads
from bads
group by batch_number, as_of
