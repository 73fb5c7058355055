-- One row per outcome and combination of `keys`, over the train accounts: their weighted amount and cash.
select
    book.is_bad,
    {%- for key in keys %}
    {{ key }} as key_{{ loop.index0 }},
    {%- endfor %}
    count(*) as loan_count,
    sum(book.weight) as weight,
    sum(book.weight * book.weight) as squared_weight,
    sum(book.weight * {{ amount }}) as amount,
    sum(book.weight * cast({{ realised }} as double)) as cash
from raw.book as book
inner join raw.input as loan on book.row_id = loan._cutline_row
where book.split = 'train' and book.is_bad is not null and book.weight > 0
group by {{ range(1, keys | length + 2) | join(', ') }}
