{#- The ledger's rows, each with the `codes` of its cells. #}
{% macro join_codes(cells) -%}
    cutline_read.raw_rows as ledger
    inner join cutline_read.codes as codes
        on {% for cell in cells %}ledger.{{ cell }} is not distinct from codes.{{ cell }}{{ ' and ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{#- The first and the last month in a block's set of months. NULL if the set is empty. #}
{% macro first_month(months, block_months) -%}
    (block * {{ block_months }} + bit_count((nullif({{ months }}, 0) & -({{ months }})) - 1))
{%- endmacro %}

{% macro last_month(months, block_months) -%}
    (block * {{ block_months }} + length(bin({{ months }})) - 1)
{%- endmacro %}

{#- A count of months as a date, unless the ledger numbers its months. #}
{% macro to_calendar(month, has_dates) -%}
    {% if has_dates %}make_date({{ month }} // 12, {{ month }} % 12 + 1, 1){% else %}cast({{ month }} as bigint){% endif %}
{%- endmacro %}
