-- One row per batch that has a curve and month since it began: the bads that are expected by one date of that month.
-- The date is that of the batch's last outcomes in the month, or else the month's end.
with months as (
    select
        ages.*,
        unnest(range(greatest(emergence_months, coalesce(date_diff('month', applied_on, as_of), 0)) + 1)) as month_on_book
    from {{ ref('int_batch_ages') }} as ages
    where emergence_months is not null
),

loads as (
    select batch_number, last_day(as_of) as month_end, arg_max(as_of, sequence_number) as loaded_as_of
    from {{ source('history', 'outcome_dates') }}
    group by batch_number, month_end
),

points as (
    select
        months.*,
        coalesce(loaded_as_of, last_day(applied_on + to_months(cast(month_on_book as integer)))) as point_date,
        coalesce(point_date <= as_of and (is_ledger or loaded_as_of is not null), false) as is_observed
    from months
    left join loads on months.batch_number = loads.batch_number
        and date_diff('month', applied_on, month_end) = month_on_book
)

select
    points.batch_number,
    points.month_on_book,
    point_date,
    is_observed,
    sum(
        forecast_bads * case
            when has_ledger_curve then coalesce(emergence.share, 0)
            else least(greatest({{ months_between('days.applied_on', 'point_date') }} / emergence_months, 0), 1)
        end
    ) as expected_bads
from points
inner join {{ ref('int_batch_days') }} as days on points.batch_number = days.batch_number
left join {{ source('history', 'batch_emergence') }} as emergence on points.batch_number = emergence.batch_number
    and least(date_diff('month', days.applied_on, point_date), emergence_months) = emergence.month_on_book
group by points.batch_number, points.month_on_book, point_date, is_observed
