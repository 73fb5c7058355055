-- One row per id of the outcomes file and application that it belongs to.
with candidates as (
    select
        batch_number,
        row_id,
        account_id,
        status,
        reported.is_bad,
        reported.realised,
        has_conflict,
        applications.is_bad as was_bad,
        decision,
        coalesce(opened_on, application_date) as opened_on,
        age,
        arrears_month_on_book,
        -- An unmapped status such as Late revokes a good but not a bad. An empty status changes nothing.
        case
            when reported.is_bad is null then status is not null and applications.is_bad is false
            {%- if keeps_bads %}
            when applications.is_bad then false
            {%- endif %}
            else reported.is_bad is distinct from applications.is_bad
                or (reported.realised is not null and reported.realised is distinct from applications.realised)
        end as is_changed
    from cutline_work.reported as reported
    inner join core.int_applications as applications using (account_id)
    where batch_number in ({{ batches | join(', ', attribute='batch_number') }})
)

-- An id in several batches belongs where it was accepted, else referred; then where its outcome is already recorded.
select
    batch_number, row_id, account_id, decision, was_bad, is_changed, has_conflict,
    status, is_bad, realised, opened_on, age, arrears_month_on_book
from candidates
qualify rank() over (partition by account_id order by decision <> 'accept', decision <> 'refer', is_changed) = 1
