-- One row per distinct combination of cells: its month as a count, its days past due, and its bit in each set.
{%- set month = 'loan.' ~ column | identifier %}
with parsed as (
    select
        _cutline_row,
        {%- if has_dates %}
        12 * year({{ month }}) + month({{ month }}) - 1 as month,
        {%- else %}
        case when {{ month }} = floor({{ month }}) then try_cast({{ month }} as integer) end as month,
        {%- endif %}
        -- A cell that is not a number, such as 90+, must not pass through `coalesce` as an empty one.
        case
            when false then null
            {%- for marker in markers %}
            when {{ marker | identifier }} then null
            {%- endfor %}
            {%- for code in code_columns %}
            when {{ code | identifier }} is not null then null
            {%- endfor %}
            else cast({{ days_past_due }} as double)
        end as days_past_due
    from cutline_read.parsed as loan
)

select
    cells.*,
    month,
    days_past_due,
    cast(floor(month / {{ block_months }}) as integer) as block,
    cast(1 as bigint) << cast(month - block * {{ block_months }} as integer) as late_0
    {%- for days in thresholds %},
    case when days_past_due >= {{ days }} then late_0 else 0 end as late_{{ days }}
    {%- endfor %}
from cutline_read.cells as cells
inner join parsed using (_cutline_row)
