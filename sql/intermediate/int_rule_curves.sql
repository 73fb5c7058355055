-- One row per model, distinct pd on train, and policy that has both rules and a target rate.
-- Accounts that a rule accepts stand at a pd of -1, below every cut-off, and those that it rejects at 2.
{{ config(materialized='view') }}

{% for name, policy in var('policy_rules', {}).items() if policy.has_target_rate %}
select model, {{ quote_literal(name) }} as policy, pd, accept_rate, bad_rate
from (
    with placed as (
        select
            position,
            case
                when {{ is_lent(policy, 'rule_step', 'false', 'credit_limit') }} then -1
                when {{ is_lent(policy, 'rule_step', 'true', 'credit_limit') }} then pd
                else 2
            end as pd,
            bads,
            goods
        from ({{ apply_rules(list_account_terms(name), name) }}) as ruled
        where split = 'train'
    ),

    pd_counts as (select position, pd, sum(bads) as bads, sum(goods) as goods from placed group by position, pd),

    running as ({{ accumulate_counts('pd_counts', 'position', profit=none) }})

    {{ add_rates('running', 'position') }}
) as curve
inner join {{ source('raw', 'models') }} as models using (position)
where pd <= 1
{{ 'union all' if not loop.last }}
{% else %}
select '' as model, '' as policy, 0e0 as pd, 0e0 as accept_rate, 0e0 as bad_rate where false
{% endfor %}
