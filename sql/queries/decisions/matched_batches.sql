-- One row per batch that the outcomes file has an id of: what the file does to it, and the dates of earlier files.
with effects as (
    select
        batch_number,
        count(case when is_changed then 1 end) as changed_count,
        count(case when is_changed and ((was_bad and not is_bad) or is_bad is null) then 1 end) as withdrawn_count,
        count(case when is_changed and (was_bad is null or (is_bad and not was_bad)) then 1 end) as added_count,
        count(case when is_bad is not null and realised is null then 1 end) as no_cash_count,
        max({{ "last_day(opened_on + to_months(age))" if is_ledger else 'cast(null as date)' }}) as ledger_end
    from cutline_work.matched
    group by batch_number
),

earlier as (
    select
        batch_number,
        max(case when is_dated then as_of end) over (partition by batch_number) as max_dated_as_of,
        as_of as last_as_of,
        is_dated as was_dated
    from history.outcome_dates
    qualify row_number() over (partition by batch_number order by sequence_number desc) = 1
)

select batch, effects.*, max_dated_as_of, last_as_of, was_dated
from effects
inner join history.batches as batches on effects.batch_number = batches.batch_number
left join earlier on effects.batch_number = earlier.batch_number
order by effects.batch_number
