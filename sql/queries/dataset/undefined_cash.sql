-- One row: the accounts with an outcome for which `realised` is not a finite number.
select count(*) as undefined_count, min(book.row_id) as undefined_row
from raw.book as book
inner join raw.input as loan on book.row_id = loan._cutline_row
where case when book.is_bad is not null then not coalesce(abs(cast({{ realised }} as double)) < 1e300, false) end
