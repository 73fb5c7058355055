-- One row per notice about a policy's rules. Each is judged with the policy's own model, or else with the champion.
{% set policies = var('policy_rules', {}) %}
{% if policies %}
with judged as (
    {%- for name, policy in policies.items() %}
    select {{ quote_literal(name) }} as policy, {{ quote_literal(var('policy_models')[name]) if name in var('policy_models') else 'model' }} as model
    from {{ ref('int_model_ranking') }}
    where is_champion
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

steps as (
    select policy, step, sum(bads + goods) / sum(sum(bads + goods)) over (partition by policy) as share
    from {{ ref('int_rule_totals') }} as totals
    inner join judged using (model, policy)
    group by policy, step
)

{% for name, policy in policies.items() %}{% for rule in policy.rules %}
{%- set subject = quote_literal('Rule ' ~ rule.name ~ ' of policy ' ~ name) %}
select
    'note' as severity,
    'rules' as topic,
    'rule_never_fires' as code,
    {{ subject }} || ' decides no past loan, so its effect is not back-tested. Check it, and the rules before it.' as message
where not exists (select 1 from steps where policy = {{ quote_literal(name) }} and step = {{ 2 * loop.index - 1 }})
union all
select
    case when share >= 0.05 then 'warning' else 'note' end,
    'rules',
    'rule_is_null',
    {{ subject }} || ' is NULL for ' || {{ format_percent('share') }} || ' of past loans, so it refers them. '
    || 'To let them pass, write coalesce(..., false).'
from steps
where policy = {{ quote_literal(name) }} and step = {{ 2 * loop.index }} and share >= 0.01
union all
{% endfor %}{% endfor %}
select
    'warning' as severity,
    'rules' as topic,
    'target_missed' as code,
    'Under the rules of policy ' || policy || ', no cut-off meets its ' || rule || ' on train. Relax the rules or the rate.'
        as message
from judged
inner join {{ source('raw', 'policies') }} as targets using (policy)
inner join {{ ref('int_profit') }} as profit using (model, policy)
where split = 'train' and (
    rule = 'accept_rate' and accept_rate < target - 1e-6 or rule = 'max_bad_rate' and bad_rate > target + 1e-6
)
{% else %}
select '' as severity, '' as topic, '' as code, '' as message where false
{% endif %}
