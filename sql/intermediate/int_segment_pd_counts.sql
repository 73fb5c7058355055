-- One row per visible model, split, segment, distinct pd and break-even decision.
-- On a large book, pds are raised to a grid, to keep a curve per segment small. A step of the grid that
-- holds a policy's cut-off keeps its exact pds, so no policy's figures change.
{% set steps = var('segment_grid') %}

-- Each segment gets a number, which is much faster to group by than two names.
with cells as (
    select segmentation, segment, cast(row_number() over (order by segmentation, segment) as int) as cell
    from (select distinct segmentation, segment from {{ ref('stg_segments') }}) as labels
),

members as (
    select row_id, cell
    from {{ ref('stg_segments') }} as segments
    inner join cells using (segmentation, segment)
),

{% if steps %}
exact_steps as (
    select distinct position as step_position, ceil(cutoff * {{ steps }}) as step
    from {{ ref('int_cutoffs') }} as cutoffs
    inner join {{ ref('int_models') }} as models using (model)
),
{% endif %}

scores as (
    select
        scores.*,
        cell,
        {% if steps %}case when step is null then ceil(pd * {{ steps }}) / {{ steps }}e0 else pd end{% else %}pd{% endif %} as grid_pd
    from {{ ref('stg_scores') }} as scores
    inner join members using (row_id)
    {%- if steps %}
    left join exact_steps on position = step_position and ceil(pd * {{ steps }}) = step
    {%- endif %}
),

pd_counts as (
    select position, split, cell, grid_pd, breaks_even, {{ outcome_sums() }}
    from scores
    {%- if not (var('segments') or var('cluster_on')) %}
    where false  -- the engine would join every score before it found that there are no members
    {%- endif %}
    group by position, split, cell, grid_pd, breaks_even
)

select model, split, segmentation, segment, grid_pd as pd, breaks_even, bads, goods, earned, lost
from pd_counts
inner join cells using (cell)
inner join {{ ref('int_models') }} as models using (position)
where not is_hidden
