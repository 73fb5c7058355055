-- One row per loan and block of its history. `loans` has row_id, account_id and opened_on.
select loans.row_id, 12 * year(opened_on) + month(opened_on) - 1 as date_month, histories.* exclude (account_id, row_count)
from ({{ loans }}
) as loans
inner join cutline_read.histories as histories using (account_id)
