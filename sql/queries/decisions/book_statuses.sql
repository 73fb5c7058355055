-- One row per status of the book and outcome that it has, which is NULL for an open loan.
select distinct loan.{{ target | identifier }} as status, book.is_bad
from raw.book as book
inner join raw.input as loan on book.row_id = loan._cutline_row
where loan.{{ target | identifier }} is not null
order by 1
