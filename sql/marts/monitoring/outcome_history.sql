{{ config(materialized='view') }}

select batch, account_id, revision, recorded_at, status, is_bad, as_of, realised
from {{ source('history', 'outcomes') }} as outcomes
inner join {{ source('history', 'decisions') }} as decisions using (batch_number, row_id)
inner join {{ source('history', 'batches') }} as batches using (batch_number)
