{#- The cell parser: one expression per cell. No cell depends on another. #}

{#- A text cell as the type of its column: NULL if it is missing or unreadable. #}
{% macro parse_cell(cell, column, rules) -%}
    {%- if column.type == 'text' -%}
        {{ parse_verbatim(cell) if column.verbatim else parse_text(cell, column, rules) }}
    {%- else -%}
        {%- if rules.added -%}
            case when not {{ is_in('lower(' ~ trim_text(cell) ~ ')', rules.added | map('trim') | map('lower')) }} then
        {% endif -%}
        {{ limit_year(parse_date(cell, column.date_order, column.date_encoding), cell, column.max_year)
            if column.type == 'date' else nullify_codes(parse_number(cell, column, rules), rules) }}
        {%- if rules.added %} end{% endif -%}
    {%- endif -%}
{%- endmacro %}

{#- Whether a number or date cell, parsed to `value`, is NULL without being missing or a letter code. #}
{% macro is_unreadable(cell, value, column, rules) -%}
    case when {{ value }} is null and {{ cell }} <> '' then
        {%- set spellings = rules.get_date_spellings() if column.type == 'date' else rules.get_number_spellings() %}
        not {{ is_in('lower(' ~ trim_text(cell) ~ ')', spellings) }}
        {%- if column.type == 'number' and rules.codes %} and {{ parse_number(cell, column, rules) }} is null{% endif %}
        {%- if column.letter_codes %} and {{ parse_letter_code(cell, column, rules) }} is null{% endif %}
    else false end
{%- endmacro %}

{#- The value of a derived column of type number, text or date, from its SQL over `loan`. An error in one row, a number
    that is not finite and an empty text are all NULL. -#}
{% macro derive_value(sql, type) -%}
    {%- if type == 'number' -%}
        case when isfinite(try(cast({{ sql }} as double))) then try(cast({{ sql }} as double)) end
    {%- elif type == 'date' -%}
        case when isfinite(try(cast({{ sql }} as date))) then try(cast({{ sql }} as date)) end
    {%- else -%}
        nullif(try(cast({{ sql }} as varchar)), '')
    {%- endif -%}
{%- endmacro %}
