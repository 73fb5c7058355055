-- One row per batch: the date of its latest outcomes, and the months over which its bads are taken to emerge.
-- A batch with no `emergence_months` cannot be judged by its age, and faces its lifetime forecast.
with latest as (
    select batch_number, as_of, is_ledger
    from {{ source('history', 'outcome_dates') }}
    qualify row_number() over (partition by batch_number order by sequence_number desc) = 1
),

curves as (
    select batch_number, max(month_on_book) as ledger_months
    from {{ source('history', 'batch_emergence') }}
    group by batch_number
)

select
    totals.batch_number,
    applied_on,
    as_of,
    coalesce(is_ledger, false) as is_ledger,
    ledger_months is not null as has_ledger_curve,
    case
        when applied_on <= coalesce(as_of, applied_on)
        then coalesce(ledger_months, {{ var('outcome_months', none) or 'null' }})
    end as emergence_months
from {{ ref('int_batch_totals') }} as totals
left join latest on totals.batch_number = latest.batch_number
left join curves on totals.batch_number = curves.batch_number
