-- One row per account, with the columns that models read. Given `split`, only its accounts and a sample of train.
select
    loan._cutline_row
    {%- for name in columns %},
    loan.{{ name | identifier }}
    {%- endfor %}
from raw.book as book
inner join raw.input as loan on book.row_id = loan._cutline_row
{%- if split %}
where book.split = {{ split | literal }} or (book.split = 'train' and book.draw <= {{ max_draw | double }})
{%- endif %}
