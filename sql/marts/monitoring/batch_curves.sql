select
    batch,
    month_on_book,
    point_date as as_of,
    -- A bad that an earlier format recorded has no date.
    case when is_observed then (
        select cast(coalesce(sum(bads), 0) as bigint)
        from {{ ref('int_batch_bad_dates') }} as bad_dates
        where bad_dates.batch_number = points.batch_number and coalesce(bad_dates.as_of <= point_date, true)
    ) end as bads,
    expected_bads
from {{ ref('int_batch_expectations') }} as points
inner join {{ source('history', 'batches') }} as batches using (batch_number)
order by batch_number, month_on_book
