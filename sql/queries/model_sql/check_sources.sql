{#- CTEs with the made-up applicants. Each is one of `profiles`, with at most one cell changed.
    They are in up to three tables, whose numbers are text, doubles and single-precision floats. -#}
cutline_profiles (profile_id{% for input in inputs %}, cell_{{ loop.index }}{% endfor %}) as (
    {{ sql.select_rows(profiles) }}
),

cutline_cases (case_id, profile_id, column_index, cell, number_type, {{ compared | join(', ') }}) as (
    {{ sql.select_rows(cases) }}
)
{%- for number_type in number_types %},

cutline_{{ number_type }}_applicants as (
    select
        case_id as _cutline_case_id
        {%- for input in inputs %},
        {%- set cell = 'case when column_index = ' ~ loop.index ~ ' then cell else cell_' ~ loop.index ~ ' end' %}
        {%- if number_type != 'text' and input.column.type == 'number' %}
        cast(case when number_type = '{{ number_type }}' then {{ cell }} end as {{ sql[number_type ~ '_type'] }})
        {%- elif number_type != 'text' and input.is_boolean %}
        (lower({{ cell }}) = 'true')
        {%- else %}
        {{ cell }}
        {%- endif %} as {{ dialect.quote_name(input.column.name) }}
        {%- endfor %}
    from cutline_cases
    inner join cutline_profiles on cutline_cases.profile_id = cutline_profiles.profile_id
    where number_type = '{{ number_type }}'
    {{ sql.optimizer_fence }}
)
{%- endfor %}
