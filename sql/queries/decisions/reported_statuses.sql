-- One row per id of the outcomes file. An ended loan's cash is NULL if `realised` fails or has no value.
with statuses as (
    select
        loan.{{ id | identifier }} as account_id,
        cast({{ mapping.status_sql }} as varchar) as status,
        {{ mapping.is_bad_sql }} as is_bad,
        try(cast({{ realised or 'null' }} as double)) as cash
    from cutline_work.statuses as loan
),

priced as (
    select account_id, status, is_bad, case when is_bad is not null and abs(cash) < 1e300 then cash end as realised
    from statuses
)

select
    account_id,
    min(status) as status,
    bool_or(is_bad) as is_bad,
    min(realised) as realised,
    cast(null as date) as opened_on,
    cast(null as integer) as age,
    cast(null as integer) as arrears_month_on_book,
    count(distinct [is_bad]) filter (status is not null) > 1 or coalesce(min(realised) < max(realised), false) as has_conflict
from priced
group by account_id
