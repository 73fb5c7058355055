-- One row per id of the ledger. Unlike in training, a young loan that is already late is bad: monitoring counts it.
with loans as (
    select
        ids.account_id,
        case when arrears_month_on_book <= {{ bad_when.within_months }} then true else {{ is_bad }} end as is_bad,
        {{ 'vintage' if has_dates else 'cast(null as date)' }} as opened_on,
        age,
        arrears_month_on_book
    from (select distinct account_id from cutline_read.histories) as ids
    left join cutline_read.loans as loans on ids.account_id = loans.row_id
)

select
    *,
    case when is_bad then 'reached' when not is_bad then 'did not reach' end
        || ' {{ bad_when.days_past_due }} days past due within {{ bad_when.within_months }} months' as status,
    cast(null as double) as realised,
    false as has_conflict
from loans
