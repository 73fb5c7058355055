-- One row per account of a seeded sample of the book, with `columns`, which are SQL by name.
select
    book.weight as _cutline_weight
    {%- for name, value in columns.items() %},
    {{ value }} as {{ name | identifier }}
    {%- endfor %}
from (select row_id, weight from raw.book where weight > 0 order by draw, row_id limit {{ sample_size }}) as book
inner join raw.input as loan on book.row_id = loan._cutline_row
order by book.row_id
