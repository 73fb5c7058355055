{# NULL if `condition` is NULL on every row. #}
{% macro sum_where(column, condition) -%}
    sum(case when {{ condition }} then {{ column }} when not {{ condition }} then 0 end)
{%- endmacro %}

{% macro sum_weight_where(condition) -%}
    sum(case when {{ condition }} then weight else 0 end)
{%- endmacro %}

{# Undefined figures are NULL, and engines disagree on division by zero. #}
{% macro ratio(top, bottom) -%}
    ({{ top }}) / nullif({{ bottom }}, 0)
{%- endmacro %}

{% macro per_1000(money, accounts='accounts') -%}
    1000 * {{ ratio(money, accounts) }}
{%- endmacro %}

{# Sums of weights carry rounding error; rates that differ by less than this are equal. #}
{% macro rate_tolerance() -%} 1e-9 {%- endmacro %}

{% macro quote_literal(value) -%} '{{ value | replace("'", "''") }}' {%- endmacro %}

{% macro format_percent(rate) -%}
    cast(cast(100 * ({{ rate }}) as decimal(9, 1)) as varchar) || '%'
{%- endmacro %}

{# The whole numbers from 1 to `last`, as a table. #}
{% macro counting(last, name) -%}
    (values {% for n in range(1, last + 1) %}({{ n }}){{ ', ' if not loop.last }}{% endfor %}) as counting ({{ name }})
{%- endmacro %}

{# The variance of a weighted mean, by linearisation, so that the scale of the weights cancels out. #}
{% macro variance_of_mean(x) -%}
    {%- set mean = 'sum(weight * (' ~ x ~ ')) / sum(weight)' -%}
    greatest(
        sum(weight * weight * ({{ x }}) * ({{ x }}))
        - 2 * {{ mean }} * sum(weight * weight * ({{ x }}))
        + power({{ mean }}, 2) * sum(weight * weight),
        0
    ) / power(sum(weight), 2) * {{ ratio('count(' ~ x ~ ')', 'nullif(count(' ~ x ~ '), 0) - 1') }}
{%- endmacro %}

{# `accounts`, with the weighted means of `columns`, by borrower. A variance over the result counts borrowers. #}
{% macro group_by_borrower(accounts, keys, columns) -%}
    {%- if var('has_borrowers', false) -%}
    (
        select
            {%- for key in keys %}
            grouped.{{ key }},
            {%- endfor %}
            {%- for column in columns %}
            sum(grouped.weight * {{ column }}) / sum(grouped.weight) as {{ column }},
            {%- endfor %}
            sum(grouped.weight) as weight
        from {{ accounts }} as grouped
        inner join {{ source('raw', 'book') }} as book on grouped.row_id = book.row_id
        group by {% for key in keys %}grouped.{{ key }}, {% endfor %}book.draw
    ) as borrowers
    {%- else -%}
    {{ accounts }}
    {%- endif -%}
{%- endmacro %}

{# For data checks: whether two sums differ by more than rounding at the size of `scale`. #}
{% macro sums_differ(left, right, scale) -%}
    coalesce(abs(({{ left }}) - ({{ right }})) > 1e-8 * ({{ scale }}), ({{ left }}) is not null or ({{ right }}) is not null)
{%- endmacro %}

{# Hidden models are the sizes on a selection path. Only `simplicity` shows them. #}
{% macro is_visible_model() -%}
    model in (select model from {{ ref('int_models') }} where not is_hidden)
{%- endmacro %}

{# The number of unweighted loans that would say as much about a bad rate near `pd`. It reads `int_splits`. #}
{% macro count_effective_loans(accounts, pd) -%}
    {{ accounts }} / (
        coalesce(weight_per_bad, weight_per_good) * (1 - {{ pd }}) + coalesce(weight_per_good, weight_per_bad) * {{ pd }}
    )
{%- endmacro %}
