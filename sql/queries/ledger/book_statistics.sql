-- One row: how the ledger covers the book's loans.
select
    count(*) as loan_count,
    count(*) filter (loans.row_id is null) as absent_count,
    count(*) filter (age < {{ within_months }}) as young_count,
    count(*) filter (book.is_bad) as bad_count,
    count(*) filter (not book.is_bad) as good_count,
    count(*) filter (not book.is_bad and first_month_on_book > {{ max_first_month }}) as late_start_count,
    count(*) filter (not book.is_bad and last_month_on_book < {{ within_months }}) as early_end_count,
    count(*) filter (first_month_on_book < 0) as early_start_count,
    count(distinct vintage) as vintage_count,
    max(age) as max_age
from raw.book as book
left join raw.ledger_loans as loans using (row_id)
