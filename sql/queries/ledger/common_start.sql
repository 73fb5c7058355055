-- One row: the share of loans that have a date and whose first month is number 0 or 1, as in months on book.
with loans as (
    select min({{ macros.first_month('late_0', block_months) }}) as first_month, any_value(date_month) as date_month
    from {{ blocks }}
    group by row_id
)

select avg(cast(first_month in (0, 1) and date_month is not null as integer)) as share
from loans
