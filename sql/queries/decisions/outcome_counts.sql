-- One row: the ids of the outcomes file by effect, and the first id whose statuses disagree.
with unmatched as (
    select reported.account_id
    from cutline_work.reported as reported
    anti join cutline_work.matched as matched on reported.account_id = matched.account_id
)

select
    count(*) filter (is_changed and was_bad is null and is_bad) as bad,
    count(*) filter (is_changed and was_bad is null and not is_bad) as good,
    count(*) filter (is_changed and was_bad is not null) as corrected,
    count(*) filter (not is_changed and was_bad is not null) as unchanged,
    count(*) filter (not is_changed and was_bad is null) as unknown,
    (select count(*) from unmatched) as unmatched,
    min(case when has_conflict then account_id end) as conflicting_id
from cutline_work.matched
