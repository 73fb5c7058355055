-- The first account and month whose rows differ in days past due, and the number of such months.
with ledger_rows as (
    select {{ table.key_sql }} as account_id, month, days_past_due
    from {{ macros.join_codes(table.cells) }}
)

select
    account_id,
    {{ macros.to_calendar('month', has_dates) }} as calendar_month,
    min(days_past_due) as min_days,
    max(days_past_due) as max_days,
    count(*) over () as conflict_count
from ledger_rows
where account_id in (select account_id from cutline_read.histories where row_count > bit_count(late_0))
group by account_id, month
having min_days < max_days
order by account_id, month
limit 1
