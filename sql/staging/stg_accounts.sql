-- One row per account, priced by the `amount`, `gain`, `loss` and `realised` settings.
select
    book.row_id,
    book.split,
    book.is_bad,
    book.weight,
    cast({{ var('amount') }} as double) as amount,
    {%- if var('realised', none) %}
    case when book.is_bad is not null then cast({{ var('realised') }} as double) end as realised,
    {%- endif %}
    cast({{ var('gain') }} as double) as gain,
    cast({{ var('loss') }} as double) as loss
from {{ source('raw', 'book') }} as book
inner join {{ source('raw', 'input') }} as loan on book.row_id = loan._cutline_row
