{#- Trimming, and the parsing of text cells. #}

{#- Remove outer whitespace, and normalize inner spaces and accents. #}
{% macro trim_text(cell) -%}
    case when regexp_full_match({{ cell }}, '[!-~]([ -~]*[!-~])?') then {{ cell }} else regexp_replace(
        regexp_replace(nfc_normalize({{ cell }}), '\p{Zs}', ' ', 'g'), '^[\s\p{Cf}\x00]+|[\s\p{Cf}\x00]+$', '', 'g'
    ) end
{%- endmacro %}

{#- Trim a number or date, and replace its full-width characters. #}
{% macro trim_number(cell) -%}
    translate({{ trim_text(cell) }}, '０１２３４５６７８９．，－＋％／：＄￥', '0123456789.,-+%/:$¥')
{%- endmacro %}

{#- Remove the ".0" that a code gains when it is stored as a float. #}
{% macro strip_float_suffix(cell) -%}
    regexp_replace({{ cell }}, '^(\d+)\.0$', '\1')
{%- endmacro %}

{% macro parse_verbatim(cell) -%}
    case
        when strlen({{ cell }}) = length({{ cell }}) and {{ cell }} >= '!' and right({{ cell }}, 1) >= '!'
            and not ends_with({{ cell }}, '.0') then {{ cell }}
        else nullif({{ strip_float_suffix(trim_text(cell)) }}, '')
    end
{%- endmacro %}

{% macro parse_text(cell, column, rules) -%}
    {%- set spellings = rules.get_text_spellings() | reject('eq', 'na' if column.keeps_na else none) -%}
    {% call bind_value('t', trim_text(cell)) -%}
        case when not {{ is_in('lower(t)', spellings) }} then {{ strip_float_suffix('t') }} end
    {%- endcall %}
{%- endmacro %}
