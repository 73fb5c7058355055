-- Sums by model, split, policy with rules or a limit, deciding step, and side of the policy and of its cut-off.
{% for name, policy in var('policy_rules', {}).items() %}
{%- set decided = apply_policy(list_account_terms(name, has_flags=true), name, by_position=true) %}
select
    model,
    policy,
    {{ decided_columns() }},
    cutoff_accepts,
    step,
    {{ describe_step(policy, 'step', 'decision') }} as decision,
    {{ describe_step(policy, 'step', 'decided_by') }} as decided_by
from ({{ sum_decided(policy, decided, 'position, split') }}) as sides
inner join {{ source('raw', 'models') }} as models using (position)
inner join {{ ref('int_cutoffs') }} as cutoffs using (model)
where policy = {{ quote_literal(name) }}
{{ 'union all' if not loop.last }}
{% else %}
select '' as model where false
{% endfor %}
