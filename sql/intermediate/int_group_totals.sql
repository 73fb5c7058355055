-- One row per visible model, split, policy and protected group.
{% set keys = 'model, split, attribute, group_name' %}
{% set terms = 'weight as accounts, weight * weight as squared_weight, weight * pd as expected_bads, cast(is_bad as int) * weight as bads' %}
{% set sums = 'sum(accounts) as accounts, sum(squared_weight) as squared_weight, sum(expected_bads) as expected_bads' %}

{% if var('protected_groups', {}) %}
{% set members %}
(
    select {{ keys }}, row_id, pd, breaks_even, {{ terms }}
    from {{ ref('stg_scores') }} as scores
    inner join {{ ref('int_group_members') }} as members using (row_id)
)
{% endset %}

-- Policies with no rules are applied to a grid of pds. A step of it that holds a cut-off keeps its exact pds.
with exact_steps as (
    select distinct model as step_model, ceil(cutoff * 1000) as grid_step from {{ ref('int_cutoffs') }}
),

pd_counts as (
    select
        {{ keys }},
        case when grid_step is null then ceil(pd * 1000) / 1000e0 else pd end as pd,
        breaks_even,
        {{ sums }},
        sum(bads) as bads
    from {{ members }} as members
    left join exact_steps on model = step_model and ceil(pd * 1000) = grid_step
    group by 1, 2, 3, 4, 5, 6
)

{% for name in [none] + var('policy_rules', {}) | list %}
select
    {{ keys }},
    policy,
    {{ sums }},
    {{ sum_where('accounts', 'is_accepted') }} as accepted,
    {{ sum_where('bads', 'is_accepted') }} as accepted_bads
from ({{ apply_policy(members if name else 'pd_counts', name) }}) as decided
group by {{ keys }}, policy
{{ 'union all' if not loop.last }}
{% endfor %}
{% else %}
select
    '' as model, '' as split, '' as attribute, '' as group_name, '' as policy,
    0e0 as accounts, 0e0 as squared_weight, 0e0 as expected_bads, 0e0 as accepted, 0e0 as accepted_bads
where false
{% endif %}
