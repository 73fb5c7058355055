{{ config(materialized='view') }}

select
    models.model,
    book.account_id,
    book.split,
    book.is_bad,
    scores.pd,
    case when has_own_scale then scores.score else scores.pd end as score
from {{ source('raw', 'scores') }} as scores
inner join {{ ref('int_models') }} as models on scores.position = models.position
inner join {{ source('raw', 'book') }} as book on scores.row_id = book.row_id
where not is_hidden
