{% set keys = 'model, split, policy' %}

-- A policy with no rules has three steps. What its flags do not refer, its cut-off decides.
with sides as (
    select {{ keys }}, true as is_accepted, accepted_bads as bads, accepted_goods as goods, earned - lost as profit
    from {{ ref('int_policy_totals') }}
    union all
    select {{ keys }}, false, rejected_bads, rejected_goods, accept_all_profit - earned + lost
    from {{ ref('int_policy_totals') }}
    union all
    select {{ keys }}, is_accepted, -bads, -goods, -profit
    from {{ ref('int_referrals') }}
),

parts as (
    select
        {{ keys }},
        case when is_accepted then 3 else 2 end as step,
        'cutoff' as decided_by,
        case when is_accepted then 'accept' else 'reject' end as decision,
        is_accepted,
        bads,
        goods,
        profit,
        0e0 as profit_change
    from sides
    where not {{ has_rules() }} and bads is not null and is_accepted is not null

    union all

    select {{ keys }}, 1, 'flags', 'refer', is_accepted, bads, goods, profit, 0e0
    from {{ ref('int_referrals') }}
    where not {{ has_rules() }}
    {%- for name, policy in var('policy_rules', {}).items() %}

    union all

    select
        {{ keys }}, step, decided_by, decision, is_accepted, bads, goods, earned - lost,
        cast(is_accepted as int) * (earned - lost) - cast(cutoff_accepts as int) * unlimited_profit
    from {{ ref('int_rule_totals') }}
    where policy = {{ quote_literal(name) }}
    {%- for rule in policy.rules %}
    union all  -- a rule has a row even if it decides no account
    select {{ keys }}, {{ 2 * loop.index - 1 }}, {{ quote_literal(rule.name) }}, '{{ rule.action }}', false, 0, 0, 0, 0
    from {{ ref('int_policy_totals') }}
    where policy = {{ quote_literal(name) }}
    {%- endfor %}
    {%- endfor %}
)

select
    {{ keys }},
    row_number() over (partition by {{ keys }} order by min(step)) as step,
    decided_by,
    decision,
    greatest(sum(bads + goods), 0) as accounts,
    sum(bads + goods) / sum(sum(bads + goods)) over (partition by {{ keys }}) as share,
    case when sum(bads + goods) > 1e-9 * sum(abs(bads + goods)) then sum(bads) / sum(bads + goods) end as bad_rate,
    sum(profit) as profit_if_accepted,
    sum(case when is_accepted then profit else 0 end) as profit,
    sum(profit_change) as profit_change
from parts
where {{ is_visible_model() }}
group by {{ keys }}, decided_by, decision
order by {{ keys }}, step
