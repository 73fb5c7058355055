{#- The parsing of dates. #}

{#- Remove the time of day, shorten month names to three letters, and put one dash between the parts. #}
{% macro normalize_date(cell) -%}
    regexp_replace({{ cell }}, '(?i)[T :]\s*\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|[-+]\d\d(:?\d\d)?)?$', '')
        .regexp_replace(
            '(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|t?ember|ober|ust|ch|il|e|y|t)?', '\1'
        )
        .regexp_replace('(\d)(st|nd|rd|th)', '\1')
        .regexp_replace('[-/., ]+', '-', 'g')
{%- endmacro %}

{#- A normalized date that names its month, or whose year can be in one position only. #}
{% macro parse_unambiguous_date(parts) -%}
    case
        when regexp_full_match({{ parts }}, '[12]\d{3}-.*')
            then try_strptime({{ parts }}, ['%Y-%m-%d', '%Y-%m', '%Y-%b-%d', '%Y-%b'])
        when regexp_full_match({{ parts }}, '(19|20)\d{6}(-0+)?') then try_strptime({{ parts }}[:8], ['%Y%m%d'])
        when regexp_full_match({{ parts }}, '(19|20)\d{4}(-0+)?') then try_strptime({{ parts }}[:6], ['%Y%m'])
        when regexp_full_match({{ parts }}, '\d\d?-(19|20)\d\d') then try_strptime({{ parts }}, ['%m-%Y'])
        when regexp_full_match({{ parts }}, '(\d\d?-?)?[A-Za-z]{3}-?(\d\d?-)?(\d\d|\d{4})') then try_strptime(
            {{ parts }}, ['%d-%b-%y', '%d-%b-%Y', '%d%b%y', '%d%b%Y', '%b-%d-%y', '%b-%d-%Y', '%b-%y', '%b-%Y', '%b%Y']
        )
    end::date
{%- endmacro %}

{% macro parse_ordered_date(parts, date_order) -%}
    {%- set formats = {'dmy': ['%d-%m-%y', '%d-%m-%Y'], 'mdy': ['%m-%d-%y', '%m-%d-%Y'], 'ymd': ['%y-%m-%d']} -%}
    case when regexp_full_match({{ parts }}, '\d\d?-\d\d?-(\d\d|\d{4})')
        then try_strptime({{ parts }}, [{{ formats[date_order] | map('literal') | join(', ') }}])::date end
{%- endmacro %}

{#- A trimmed number as a date. As a number, 050612 loses its leading zero. A fraction of a day is dropped. #}
{% macro parse_encoded_date(text, encoding) -%}
    {%- set epochs = {'excel': '1899-12-30', 'sas': '1960-01-01'} -%}
    {%- set digits = "regexp_extract(" ~ text ~ ", '^\\d+')" -%}
    {%- if encoding in epochs -%}
        case when regexp_full_match({{ text }}, '\d{1,5}([.,]\d+)?')
            then date '{{ epochs[encoding] }}' + try_cast({{ digits }} as integer) end
    {%- else -%}
        {%- set format = '%' ~ encoding | join('%') -%}
        case
            when regexp_full_match({{ text }}, '\d{3,6}([.,]0+)?')
                then try_strptime(lpad({{ digits }}, 6, '0').regexp_replace('(..)(..)(..)', '\1-\2-\3'),
                    '%{{ encoding | join('-%') }}')
            {%- if encoding != 'ymd' %}
            when regexp_full_match({{ text }}, '\d{3,4}(19|20)\d\d([.,]0+)?')
                then try_strptime(lpad({{ digits }}, 8, '0'), '{{ format | replace('y', 'Y') }}')
            {%- endif %}
        end::date
    {%- endif -%}
{%- endmacro %}

{#- Without `date_order`, a cell that fits two orders is NULL. #}
{% macro parse_date(cell, date_order, encoding) -%}
    coalesce(
        {%- if encoding %}
        {% call bind_value('t', trim_number(cell)) %}{{ parse_encoded_date('t', encoding) }}{% endcall %},
        {%- endif %}
        case when {{ cell }} like '____-__-__' then try_cast({{ cell }} as date) end,
        {% call bind_value('d', normalize_date(trim_number(cell))) -%}
            coalesce({{ parse_unambiguous_date('d') }},
            {%- if date_order %}
                {{ parse_ordered_date('d', date_order) }}
            {%- else %}
                {%- set dates -%}
                    list_distinct([{{ parse_ordered_date('d', 'dmy') }}, {{ parse_ordered_date('d', 'mdy') }}])
                {%- endset %}
                case when len({{ dates }}) = 1 then {{ dates }}[1] end
            {%- endif %})
        {%- endcall %}
    )
{%- endmacro %}

{#- Move `day` back a century if it is after `max_year` and `cell` has only two digits of its year. #}
{% macro limit_year(day, cell, max_year) -%}
    {%- if max_year -%}
        {% call bind_value('p', "{'day': " ~ day ~ ", 'text': " ~ cell ~ "}") -%}
            if(year(p.day) > {{ max_year }} and not contains(p.text, year(p.day)::varchar),
                (p.day - interval 100 year)::date, p.day)
        {%- endcall %}
    {%- else -%}
        {{ day }}
    {%- endif -%}
{%- endmacro %}
