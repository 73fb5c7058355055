-- One row per account of a split, or per account that the model `accepted_by` accepts, with one model's pd and predictors.
select
    scores.pd as _cutline_row_pd,
    book.weight as _cutline_weight
    {%- for name in columns %},
    loan.{{ name | identifier }}
    {%- endfor %}
from raw.book as book
inner join raw.input as loan on book.row_id = loan._cutline_row
inner join raw.scores as scores on book.row_id = scores.row_id
where scores.position = {{ position }} and book.weight > 0
{%- if split is defined %}
    and book.split = {{ split | literal }}
{%- else %}
    and book.row_id in (select row_id from core.int_policy_decisions where model = {{ accepted_by | literal }} and is_accepted)
{%- endif %}
{%- if sample_size is defined %}
order by book.draw
limit {{ sample_size }}
{%- endif %}
