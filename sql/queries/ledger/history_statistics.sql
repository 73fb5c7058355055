-- One row: the ledger's rows without an id, and those that repeat an account and month.
select
    coalesce(sum(row_count) filter (account_id is null), 0) as missing_id_count,
    sum(row_count - bit_count(late_0)) as repeated_count
from cutline_read.histories
