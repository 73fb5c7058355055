-- One row per changed outcome, as a new revision of history.outcomes. A ledger dates a bad by its arrears.
select
    batch_number,
    row_id,
    (select coalesce(max(revision), 0) + 1 from history.outcomes) as revision,
    timestamp '{{ recorded_at }}' as recorded_at,
    status,
    is_bad,
    least(
        {%- if is_ledger %}
        last_day(opened_on + to_months(case when is_bad then arrears_month_on_book else age end)),
        {%- endif %}
        cast({{ (as_of | string | literal) if as_of else 'null' }} as date),
        cast(null as date)
    ) as as_of,
    realised
from cutline_work.matched
where is_changed
order by batch_number, row_id
