-- One row: the ledger's last month, and whether any month or days past due is invalid.
select
    max(month) as last_month,
    bool_or(month is null) as has_invalid_month,
    bool_or(not coalesce(isfinite(days_past_due), false)) as has_invalid_days_past_due
from cutline_read.codes
