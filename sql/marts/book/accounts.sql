{{ config(materialized='view') }}

select
    book.account_id,
    accounts.split,
    accounts.is_bad,
    accounts.weight,
    amount,
    gain,
    loss,
    book.loan_date,
    {{ 'realised' if var('realised', none) else 'cast(null as double)' }} as realised
from {{ ref('stg_accounts') }} as accounts
inner join {{ source('raw', 'book') }} as book on accounts.row_id = book.row_id
