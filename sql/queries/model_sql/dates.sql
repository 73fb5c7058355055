{#- Dates held as the double YYYYMMDD. Each operand is a column or a constant. -#}
{% macro get_year(a) %}floor({{ a }} / 1e4){% endmacro %}

{% macro get_month(a) %}(floor({{ a }} / 1e2) - 100 * {{ get_year(a) }}){% endmacro %}

{% macro get_quarter(a) %}floor(({{ get_month(a) }} + 2) / 3e0){% endmacro %}

{% macro get_day(a) %}({{ a }} - 100 * floor({{ a }} / 1e2)){% endmacro %}

{#- Counts from a fixed origin. DuckDB's date_diff is the difference of two, which is the number of boundaries crossed. -#}
{% macro count_years(a) %}{{ get_year(a) }}{% endmacro %}

{% macro count_quarters(a) %}(4 * {{ get_year(a) }} + {{ get_quarter(a) }}){% endmacro %}

{% macro count_months(a) %}(12 * {{ get_year(a) }} + {{ get_month(a) }}){% endmacro %}

{#- With years that start in March, a leap day is the last of its year. -#}
{% macro count_days(a) -%}
    {%- set year = 'floor((' ~ a ~ ' - 300) / 1e4)' -%}
    {%- set month = '(' ~ count_months(a) ~ ' - 12 * ' ~ year ~ ' - 3)' -%}
    (365 * {{ year }} + floor({{ year }} / 4e0) - floor({{ year }} / 1e2) + floor({{ year }} / 4e2)
        + floor((153 * {{ month }} + 2) / 5e0) + {{ get_day(a) }})
{%- endmacro %}

{#- `a` if it is a day of the calendar, and otherwise NULL. -#}
{% macro keep_valid(a) -%}
    {%- set year = get_year(a) -%}
    case when {{ get_month(a) }} between 1 and 12 and {{ get_day(a) }} between 1 and case
        when {{ get_month(a) }} in (4, 6, 9, 11) then 30
        when {{ get_month(a) }} <> 2 then 31
        when {{ year }} = 400 * floor({{ year }} / 4e2) then 29
        when {{ year }} = 4 * floor({{ year }} / 4e0) and {{ year }} <> 100 * floor({{ year }} / 1e2) then 29
        else 28
    end then {{ a }} end
{%- endmacro %}

{#- The digits of text such as 2026-03-31, which a time may follow, and otherwise NULL. -#}
{% macro extract_digits(text, sql) -%}
    {%- set digits = "replace(substr(" ~ text ~ ", 1, 10), '-', '')" -%}
    case when {{ text }} like '____-__-__' or {{ text }} like '____-__-__ __:%' or {{ text }} like '____-__-__T__:%' then
        case when length({{ digits }}) = 8 and length({{ sql.trim_characters(digits, "'0123456789'") }}) = 0
            then cast({{ digits }} as {{ sql.double_type }}) end
    end
{%- endmacro %}
