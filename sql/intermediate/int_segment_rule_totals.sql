-- Sums by visible model, split, segment, policy with rules or a limit, and side of that policy and of the same
-- policy with the segment's own cut-off.
{% for name, policy in var('policy_rules', {}).items() %}
{%- if loop.first %}
-- Each segment gets a number, which is much faster to group by than two names.
with cells as (
    select segmentation, segment, cast(row_number() over (order by segmentation, segment) as int) as cell
    from (select distinct segmentation, segment from {{ ref('int_segment_pd_counts') }}) as labels
),

members as (
    select row_id, cell
    from {{ ref('stg_segments') }} as segments
    inner join cells using (segmentation, segment)
),

own as (
    select position, cell, model, segmentation, segment, cutoff as own_cutoff
    from {{ ref('int_models') }} as models
    cross join cells
    left join {{ ref('int_segment_cutoffs') }} as cutoffs using (model, segmentation, segment)
    where not is_hidden
)
{% endif %}
{%- set decided %}
    select applied.*, members.cell, pd <= own_cutoff as is_within_own
    from ({{ apply_policy(list_account_terms(none), name, by_position=true) }}) as applied
    inner join members on applied.row_id = members.row_id
    -- The planner would join `own` to `members` first, and multiply them, if this were an inner join.
    left join own on applied.position = own.position and members.cell = own.cell
    {%- if not (var('segments') or var('cluster_on')) %}
    where false
    {%- endif %}
{%- endset %}
select
    model,
    policy,
    segmentation,
    segment,
    {{ decided_columns() }},
    {{ is_lent(policy, 'rule_step', 'is_within_own', 'credit_limit') }} as own_accepts
from ({{ sum_decided(policy, decided, 'position, cell, split, is_within_own') }}) as sides
inner join own using (position, cell)
inner join {{ ref('int_cutoffs') }} as cutoffs using (model)
where policy = {{ quote_literal(name) }}
{{ 'union all' if not loop.last }}
{% else %}
select '' as model where false
{% endfor %}
