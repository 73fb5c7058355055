{#- Helpers, and casts of raw columns. In every file here, `cell` is a SQL expression, `raw` a RawColumn, `column` a
    ColumnSchema and `rules` a MissingValueRules. ingest/queries.py gives the order in which the files see each other. #}

{% macro is_in(cell, values) -%}
    list_contains([{{ values | sort(case_sensitive=true) | map('literal') | join(', ') }}], {{ cell }})
{%- endmacro %}

{#- Evaluate the body with `name` bound to `value`, which is computed once.
    The body must name no column, as DuckDB's ALTER TABLE fails on a lambda that captures one. #}
{% macro bind_value(name, value) -%}
    list_transform([{{ value }}], lambda {{ name }}: {{ caller() }})[1]
{%- endmacro %}

{#- A raw column of any type as text. A fourth decimal keeps the number 1.234 from being parsed as a thousand. #}
{% macro cast_to_text(raw) -%}
    {%- if raw.type == 'VARCHAR' -%}
        {{ raw.sql }}
    {%- elif raw.type == 'TIMESTAMP WITH TIME ZONE' -%}
        timezone('UTC', {{ raw.sql }})::date::varchar
    {%- elif raw.is_temporal -%}
        {{ raw.sql }}::date::varchar
    {%- elif raw.is_number and not raw.is_integer -%}
        regexp_replace(regexp_replace({{ raw.sql }}::varchar, '\.0+$', ''), '^(-?[1-9]\d{0,2}\.\d{3})$', '\10')
    {%- else -%}
        {{ raw.sql }}::varchar
    {%- endif -%}
{%- endmacro %}

{#- A numeric raw column as a double, never NaN. Cast through text, a single-precision 0.1 stays 0.1. #}
{% macro cast_to_double(raw, rules) -%}
    {%- set value = raw.sql ~ ('' if raw.type == 'DOUBLE' or raw.is_integer or raw.is_short_decimal else '::varchar') ~ '::double' -%}
    {%- if raw.is_finite -%}
        {{ raw.sql }}
    {%- elif raw.is_integer or raw.is_short_decimal -%}
        {{ value }}
    {%- else -%}
        case when isfinite({{ value }})
            {%- for infinity in rules.infinities %} or {{ value }} = '{{ infinity }}'::double{% endfor %}
        then {{ value }} end
    {%- endif -%}
{%- endmacro %}
