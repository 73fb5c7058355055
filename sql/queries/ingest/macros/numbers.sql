{#- The parsing of numbers and letter codes. #}

{% set currency -%}
    (?:[A-Z]{0,2}[$€£¥₹₩₽₺₦₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|ZAR|BRL|MXN|kr\.?|zł)
{%- endset %}
{#- Spaces and apostrophes that separate thousands. #}
{% set spacing %}[ \x27\x{2019}\x{a0}\x{202f}\x{2009}]{% endset %}
{% set minus %}[-\x{2212}\x{2013}]{% endset %}
{% set padding %}(?:{{ currency }}|{{ spacing }})*{% endset %}
{% set body %}[\d.,](?:.*\d)?[.,]?{% endset %}
{#- Digits with a sign or parentheses, a currency and a percent sign. #}
{% set formatted_number -%}
    {{ padding }}(?:(?:\+|{{ minus }})?{{ padding }}{{ body }}{{ padding }}%?|{{ body }}{{ minus }}|
    {{- '' }}\({{ padding }}{{ body }}{{ padding }}%?\)%?){{ padding }}
{%- endset %}

{#- NULL for a numeric missing code such as -999, however it was written. #}
{% macro nullify_codes(value, rules) -%}
    {%- if rules.codes -%}
        {% call bind_value('n', value) %}case when n not in ({{ rules.codes | join('e0, ') }}e0) then n end{% endcall %}
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}

{#- The digits and marks of a trimmed cell, without sign, currency or percent sign. #}
{% macro extract_digits(cell) -%}
    case when regexp_full_match({{ cell }}, '{{ formatted_number }}')
        then regexp_extract({{ cell }}, '[.,]?\d(?:.*\d)?') end
{%- endmacro %}

{#- The currency of a trimmed number: its ISO code, a sign that has none, or an empty string. #}
{% macro extract_currency(cell) -%}
    {%- set codes = {'$': 'USD', 'US$': 'USD', 'R$': 'BRL', '€': 'EUR', '£': 'GBP', '¥': 'JPY', '₹': 'INR', '₩': 'KRW',
        '₽': 'RUB', '₺': 'TRY', '₦': 'NGN', '₱': 'PHP', 'zł': 'PLN', 'kr.': 'kr'} -%}
    {%- set sign = "regexp_extract(" ~ cell ~ ", '" ~ currency ~ "')" -%}
    coalesce(
        nullif(regexp_extract({{ cell }}, '[A-Z]{3}'), ''),
        map { {%- for key, code in codes.items() %}'{{ key }}': '{{ code }}', {% endfor -%} }[{{ sign }}],
        {{ sign }}
    )
{%- endmacro %}

{% macro fits_decimal_mark(digits, decimal_mark) -%}
    {%- set group, mark = (',', '[.]') if decimal_mark == 'point' else ('[.]', ',') -%}
    {%- set grouped -%}
        [1-9]\d{0,2}(?:(?:{{ group }}\d\d)*(?:{{ group }}\d{3})+|(?:{{ spacing }}\d{3})+)
    {%- endset -%}
    regexp_full_match({{ digits }}, '(?:(?:\d+|{{ grouped }})(?:{{ mark }}\d*)?|{{ mark }}\d+)(?:[eE][-+]?\d+)?')
{%- endmacro %}

{% macro normalize_digits(digits, decimal_mark) -%}
    {%- if decimal_mark == 'point' -%}
        regexp_replace({{ digits }}, ',|{{ spacing }}', '', 'g')
    {%- else -%}
        replace(regexp_replace({{ digits }}, '[.]|{{ spacing }}', '', 'g'), ',', '.')
    {%- endif -%}
{%- endmacro %}

{#- A trimmed cell as a number. Without `decimal_mark`, a cell that fits both marks is NULL. #}
{% macro parse_formatted_number(cell, decimal_mark) -%}
    if(regexp_matches({{ cell }}, '^\D*(\(|{{ minus }})|{{ minus }}\D*$'), -1, 1)
    * {% call bind_value('d', extract_digits(cell)) -%}
        try_cast(case
            when regexp_full_match(d, '[1-9]\d{0,2}[.,]\d{3}')
                then {{ normalize_digits('d', decimal_mark) if decimal_mark else 'null' }}
            when {{ fits_decimal_mark('d', 'point') }} then {{ normalize_digits('d', 'point') }}
            when {{ fits_decimal_mark('d', 'comma') }} then {{ normalize_digits('d', 'comma') }}
        end as double)
    {%- endcall %}
{%- endmacro %}

{#- Whether DuckDB's cast is right, if it accepts the cell. It would read 1_2 as 12. #}
{% macro is_castable(cell, column) -%}
    not contains({{ cell }}, '_'){% if column.decimal != 'point' %} and not contains({{ cell }}, '.'){% endif %}
{%- endmacro %}

{#- Whether a number in a column of percentages has a known scale. Without its sign, 0.38 may be 38% or 0.38%. #}
{% macro has_clear_scale(value, rules) -%}
    (abs({{ value }}) > 1 or {{ value }} in (0{% for code in rules.codes %}, {{ code }}e0{% endfor %}))
{%- endmacro %}

{#- A cell as a number, before missing codes are removed. NULL for another unit or currency, and for an overflow. #}
{% macro parse_number(cell, column, rules) -%}
    {%- set value -%}
        coalesce(
            case when {{ is_castable(cell, column) }} then try_cast({{ cell }} as double) end,
            case when {{ cell }} <> '' then {% call bind_value('t', trim_number(cell)) -%}
                case when {{ 'true' if column.percent else "not contains(t, '%')" }}
                    {%- if column.currency %} and {{ extract_currency('t') }} in ('', {{ column.currency | literal }})
                    {%- endif %}
                    then {{ parse_formatted_number('t', column.decimal) }} end
            {%- endcall %} end
        )
    {%- endset -%}
    coalesce(
        {%- if column.percent -%}
        {% call bind_value('v', "{'number': " ~ value ~ ", 'has_sign': regexp_matches(" ~ cell ~ ", '[%％]')}") -%}
            case when isfinite(v.number) and (v.has_sign or {{ has_clear_scale('v.number', rules) }}) then v.number end
        {%- endcall %}
        {%- else -%}
        {% call bind_value('v', value) %}case when isfinite(v) then v end{% endcall %}
        {%- endif %}
        {%- for infinity, spellings in rules.infinities.items() %},
        case when {{ is_in('lower(trim(' ~ cell ~ '))', spellings) }} then '{{ infinity }}'::double end
        {%- endfor %})
{%- endmacro %}

{#- The comparison key of a letter code. SAS writes the special missing value .A as A in a text file. #}
{% macro normalize_code(text) -%}
    lower(ltrim({{ text }}, '.'))
{%- endmacro %}

{#- The letter code that a cell of a numeric column holds, in the book's spelling, or NULL. #}
{% macro parse_letter_code(cell, column, rules) -%}
    {% call bind_value('t', trim_text(cell)) -%}
        case when not {{ is_in('lower(t)', rules.get_number_spellings()) }} then case {{ normalize_code('t') }}
            {%- for code in column.letter_codes | map('literal') %}
            when {{ normalize_code(code) }} then {{ code }}
            {%- endfor %}
        end end
    {%- endcall %}
{%- endmacro %}
