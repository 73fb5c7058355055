-- A loan stays in its vintage after its rows end, and a bad stays bad after it cures.
{% if var('has_ledger', false) %}
with arrears as (
    select vintage, age, arrears_month_on_book, sum(weight) as weight
    from {{ source('raw', 'ledger_loans') }} as loans
    inner join {{ source('raw', 'book') }} as book using (row_id)
    where weight > 0
    group by vintage, age, arrears_month_on_book
),

months as (
    select vintage, sum(weight) as accounts, unnest(range(age + 1)) as month_on_book
    from arrears
    group by vintage, age
),

counted as (
    select
        months.vintage,
        month_on_book,
        accounts,
        sum(coalesce(weight, 0)) over (partition by months.vintage order by month_on_book) as bads
    from months
    left join arrears on months.vintage = arrears.vintage and month_on_book = arrears_month_on_book
)
{% else %}
with counted as (
    select cast(null as date) as vintage, cast(0 as bigint) as month_on_book, 1e0 as accounts, 0e0 as bads where false
)
{% endif %}

select vintage, month_on_book, accounts, bads, bads / accounts as bad_rate
from counted
order by vintage, month_on_book
