-- One row per input row, for ledger/loan_blocks.
select _cutline_row as row_id, {{ account_id }} as account_id, cast({{ opened_on }} as date) as opened_on
from raw.input as loan
