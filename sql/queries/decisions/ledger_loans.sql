-- One row per id among the applications of `batches`, for ledger/loan_blocks. An accepted one gives the date.
select account_id as row_id, account_id, applied_on as opened_on
from history.decisions
where batch_number in ({{ batches | join(', ', attribute='batch_number') }})
qualify row_number() over (partition by account_id order by decision <> 'accept', decision <> 'refer', batch_number desc) = 1
