{#- One row per made-up applicant whose result is absent, or is not the one that `cutline score` gives. -#}
select
    expected.case_id,
    case expected.column_index
        {%- for input in inputs %}
        when {{ loop.index }} then {{ dialect.quote_text(input.column.name) }}
        {%- endfor %}
    end as changed_column,
    expected.cell as changed_value,
    expected.number_type
    {%- for name in compared %},
    expected.{{ name }} as expected_{{ name }},
    actual.{{ name }} as actual_{{ name }}
    {%- endfor %}
from cutline_cases as expected
left join cutline_actual as actual on expected.case_id = actual._cutline_case_id
where actual._cutline_case_id is null
    {%- for name in compared if name not in numbers %}
    {%- set expected = macros.decided_by('expected.decision', 'expected.decided_by') if name == 'decided_by' else 'expected.' ~ name %}
    or {{ sql.collate_binary("coalesce(" ~ expected ~ ", '')") }} <> {{ sql.collate_binary("coalesce(actual." ~ name ~ ", '')") }}
    {%- endfor %}
    {%- for name in numbers %}
    or (expected.{{ name }} is null) <> (actual.{{ name }} is null)
    or abs(expected.{{ name }} - actual.{{ name }}) > 1e-9 * (1 + abs(expected.{{ name }}))
    {%- endfor %}
order by expected.case_id
