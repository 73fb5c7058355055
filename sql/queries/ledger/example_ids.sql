-- One row: an id of the ledger, and one of `loans`.
select
    (select min(account_id) from cutline_read.histories) as ledger_id,
    (select min(account_id) from ({{ loans }}
    )) as loan_id
