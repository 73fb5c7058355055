{#- CTEs that end in `cutline_inputs`: one row per row of `sources`, with its columns as Cutline's parser reads them.
    `sql` is the dialect's macros, and `inputs` are InputColumns. -#}
{%- set quote = dialect.quote_text -%}

{%- macro is_in(text, values) -%}
    {%- if values -%}
        {{ text }} in ({% for value in values | sort(case_sensitive=true) %}{{ quote(value) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro -%}

{%- macro replace_all(text, replacements) -%}
    {{ 'replace(' * replacements | length }}{{ text }}{% for old, new in replacements %}, {{ quote(old) }}, {{ quote(new) }}){% endfor %}
{%- endmacro -%}

{%- macro has_percent_sign(text) %}substr({{ text }}, length({{ text }})) = '%'{% endmacro -%}

{%- macro strip_percent_sign(text) -%}
    case when {{ has_percent_sign(text) }} then rtrim(substr({{ text }}, 1, length({{ text }}) - 1)) else {{ text }} end
{%- endmacro -%}

{#- NULL for a percentage of 1 or less without its sign, as 0.38 may be 38% or 0.38%. -#}
{%- macro keep_clear_scale(input, value, key) -%}
    case when abs({{ value }}) > 1 or {{ has_percent_sign(key) }}
        or {{ value }} in ({{ ([0] + input.missing_codes) | map('double') | join(', ') }}) then {{ value }} end
{%- endmacro -%}

{%- macro read_cell(input) -%}
    {%- set cell = 'loan.' ~ dialect.quote_name(input.column.name) -%}
    {%- set text = sql.trim_characters(sql.collate_binary(sql.cast_text(cell)), quote(input.whitespace)) -%}
    {%- if input.column.type == 'text' -%}
        case when {{ sql.is_number_type(cell) }} then {{ sql.strip_zero_decimals(sql.collate_binary(sql.cast_text(cell))) }}
            else {{ text }} end
    {%- elif input.column.type == 'number' and input.column.decimal != 'point' -%}
        {#- The text 1.234 may be a thousand, so it is made unreadable. -#}
        {%- set digits = replace_all(text, [('-', ''), ('+', ''), ('%', '')]) -%}
        case when not {{ sql.is_number_type(cell) }} and {{ digits }} like '%_.___' and {{ digits }} not like '0%'
            and length({{ digits }}) <= 7 then 'ambiguous' else {{ sql.read_number(cell, text) }} end
    {%- else -%}
        {{ text if input.column.type == 'date' else sql.read_number(cell, text) }}
    {%- endif -%}
{%- endmacro -%}

{%- macro parse_category(input, text, key) -%}
        {%- set stem = 'substr(' ~ text ~ ', 1, length(' ~ text ~ ') - 2)' -%}
        case
            when {{ is_in(key, input.missing) }} then null
            {%- for category, spellings in input.categories.items() %}
            when {{ is_in(key, spellings) }} then {{ quote(category) }}
            {%- endfor %}
            when {{ text }} like '_%.0' and length({{ sql.trim_characters(stem, "'0123456789'") }}) = 0 then {{ stem }}
            else {{ text }}
        end
{%- endmacro -%}

cutline_cells as (
    {%- for source in sources %}
    select
        {%- for name in key_columns %}
        loan.{{ dialect.quote_name(name) }} as _cutline_key_{{ loop.index }},
        {%- endfor %}
        {%- for input in inputs %}
        {{ read_cell(input) }} as _cutline_text_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }} as loan
    {{ sql.optimizer_fence if loop.last else 'union all' }}
    {%- endfor %}
),

{#- Engines limit the depth of an expression, so a long list of replacements takes several steps. #}
{%- for step in range(step_count) %}
{%- set is_last, start, end = loop.last, step * step_size, (step + 1) * step_size %}

cutline_normalized_{{ step + 1 }} as (
    select
        {%- for name in key_columns %}
        _cutline_key_{{ loop.index }},
        {%- endfor %}
        {%- for input in inputs %}
        {%- set text = '_cutline_text_' ~ loop.index %}
        {%- set key = replace_all('_cutline_lower_' ~ loop.index if step else text, input.key_replacements[start:end]) %}
        {{ 'lower(' ~ key ~ ')' if is_last else key }} as _cutline_lower_{{ loop.index }},
        {%- if is_last and input.column.type == 'number' %}
        {{ sql.parse_number(strip_percent_sign(text) if input.column.percent else text) }} as _cutline_value_{{ loop.index }}
        {%- elif is_last and input.column.type == 'date' %}
        {{ 'try_cast(' ~ text ~ ' as date)' if dialect.is_duckdb else dates.extract_digits(text, sql) }} as _cutline_value_{{ loop.index }}
        {%- else %}
        {{ replace_all(text, input.text_replacements[start:end]) }} as {{ text }}
        {%- endif %}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ 'cutline_normalized_' ~ step if step else 'cutline_cells' }}
    {{ sql.optimizer_fence }}
),
{%- endfor %}

cutline_inputs as (
    select
        {%- for name in key_columns %}
        _cutline_key_{{ loop.index }},
        {%- endfor %}
        {%- for input in inputs %}
        {%- set key, value = '_cutline_lower_' ~ loop.index, '_cutline_value_' ~ loop.index %}
        {%- set value = keep_clear_scale(input, value, key) if input.column.percent else value %}
        {%- set value = dates.keep_valid(value) if input.column.type == 'date' and not dialect.is_duckdb else value %}
        {%- if input.column.type == 'text' %}
        {{ parse_category(input, '_cutline_text_' ~ loop.index, key) }}
        {%- else %}
        {%- if input.categories %}
        case
            when {{ is_in(key, input.missing) }} then null
            {%- for code, spellings in input.categories.items() %}
            when {{ is_in(key, spellings) }} then {{ quote(code) }}
            {%- endfor %}
        end as {{ input.code_alias }},
        {%- endif %}
        coalesce({{ value }} is null and not ({{ is_in(key, input.readable_texts) }}), false) as {{ input.marker_alias }},
        case
            when {{ is_in(key, input.added_missing) }} then null
            {%- if input.missing_codes %}
            when {{ value }} in ({{ input.missing_codes | map('double') | join(', ') }}) then null
            {%- endif %}
            {%- for infinity, spellings in input.infinities.items() %}
            when {{ is_in(key, spellings) }} then {{ dialect.quote_number(infinity) }}
            {%- endfor %}
            else {{ value }}
        end
        {%- endif %} as {{ dialect.quote_name(input.column.name) }}{{ ',' if not loop.last }}
        {%- endfor %}
    from cutline_normalized_{{ step_count }}
    {{ sql.optimizer_fence }}
)
