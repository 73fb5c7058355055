-- One row per month on book and cohort of vintages, over the months that all of its vintages have reached.
-- Parameter: the most cohorts to show. A cohort is a month, a quarter, half a year, or whole years.
with numbered as (
    select
        *,
        coalesce(
            try_cast(cast(vintage as varchar) as bigint),
            12 * year(try_cast(cast(vintage as varchar) as date)) + month(try_cast(cast(vintage as varchar) as date)) - 1
        ) as month_number
    from vintages
),

width as (
    select min(months) as months
    from (select min(month_number) as first_month, max(month_number) as last_month from numbered)
    cross join (select unnest([1, 3, 6, 12, 24, 60, 120, 1200]) as months)
    where floor(last_month / months) - floor(first_month / months) < $1
),

cohorts as (
    select
        floor(month_number / months) as cohort,
        month_on_book,
        substr(cast(min(vintage) as varchar), 1, 7) as first_vintage,
        substr(cast(max(vintage) as varchar), 1, 7) as last_vintage,
        sum(bads) / sum(accounts) as bad_rate,
        count(*) as vintage_count
    from numbered
    cross join width
    group by cohort, month_on_book
)

select *
from cohorts
qualify vintage_count = max(vintage_count) over (partition by cohort)
order by cohort, month_on_book
