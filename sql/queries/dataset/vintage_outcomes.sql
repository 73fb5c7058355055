-- One row per month of `date`, earliest first: its loans with and without an outcome.
with loans as (
    select
        cast(date_trunc('month', {{ loan_date }}) as date) as vintage,
        {{ is_bad }} as is_bad,
        cast({{ weight }} as double) as weight
    from raw.input as loan
    where {{ where }}
)

select
    vintage,
    count(*) as loan_count,
    count(is_bad) as ended_count,
    sum(weight) as weight,
    sum(case when is_bad is null then weight else 0 end) as open_weight
from loans
where vintage is not null and weight > 0
group by vintage
order by vintage
