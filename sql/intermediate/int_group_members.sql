-- One row per input row and protected column, with its group. Small groups are pooled, as small segments are.
{% if var('protected_groups', {}) %}
with labelled as (
    {%- for attribute, label in var('protected_groups').items() %}
    select
        _cutline_row as row_id,
        {{ quote_literal(attribute) }} as segmentation,
        coalesce({{ label }}, '(missing)') as segment
    from {{ source('raw', 'input') }} as loan
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    row_id,
    labelled.segmentation as attribute,
    case when pooled.segment is null then labelled.segment else '(other)' end as group_name
from labelled
left join ({{ find_small_segments('labelled') }}) as pooled
    on labelled.segmentation = pooled.segmentation and labelled.segment = pooled.segment
{% else %}
select 0 as row_id where false
{% endif %}
