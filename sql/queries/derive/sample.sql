-- Every `step`th row of a book.
select {{ names | map('identifier') | join(', ') }}
from {{ table }}
where _cutline_row % {{ step }} = 0
