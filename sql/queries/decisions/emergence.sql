-- One row per month on book: the share of the ledger's bads that emerge by then. With `within_months`, that is among
-- mature vintages. Without it, each month's new bads are a share of the vintages that have reached that month.
with increments as (
    select
        month_on_book,
        accounts,
        bads - lag(bads, 1, 0) over (partition by vintage order by month_on_book) as new_bads,
        max(month_on_book) over (partition by vintage) as age
    from core.vintages
),

rates as (
    select month_on_book, sum(sum(new_bads) / sum(accounts)) over (order by month_on_book) as bad_rate
    from increments
    {%- if within_months %}
    where age >= {{ within_months }} and month_on_book <= {{ within_months }}
    {%- endif %}
    group by month_on_book
)

select bad_rate / max(bad_rate) over () as share
from rates
qualify max(bad_rate) over () > 0 and coalesce(lag(bad_rate) over (order by month_on_book), 0) < max(bad_rate) over ()
order by month_on_book
