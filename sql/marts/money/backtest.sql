{{ config(materialized='view') }}

select
    backtest.model,
    backtest.policy,
    book.account_id,
    backtest.split,
    backtest.is_bad,
    backtest.pd,
    backtest.score,
    backtest.decision,
    backtest.decided_by,
    backtest.profit,
    backtest.flags,
    backtest.weight,
    backtest.grade,
    backtest.amount_lent
from {{ ref('int_backtest') }} as backtest
inner join {{ source('raw', 'book') }} as book on backtest.row_id = book.row_id
