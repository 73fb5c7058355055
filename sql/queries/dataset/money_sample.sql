-- One row per train account among the `size` lowest draws of each outcome, with `expression` over its amount.
{%- for condition in ('book.is_bad', 'not book.is_bad') %}
(
    select book.is_bad, book.weight, cast({{ expression }} as double) / {{ amount }} as rate
    from raw.book as book
    inner join raw.input as loan on book.row_id = loan._cutline_row
    where book.split = 'train' and book.weight > 0 and {{ amount }} > 0 and {{ condition }}
    order by book.draw, book.row_id
    limit {{ size }}
)
{{ 'union all' if not loop.last else '' }}
{%- endfor %}
