-- One row per model, split, policy, and side of the policy on which the money counts some of its referrals.
with flagged as (
    select model, split, row_id, pd, breaks_even, {{ outcome_sums('') }}
    from {{ ref('stg_scores') }} as scores
    inner join {{ ref('int_flags') }} as flags using (model, row_id)
    where {{ is_referred('flags.severity') }}
)

select model, split, policy, is_accepted, sum(bads) as bads, sum(goods) as goods, sum(earned - lost) as profit
from ({{ apply_policy('flagged', none) }}) as decided
group by model, split, policy, is_accepted
{%- if var('policy_rules', {}) %}

union all

select model, split, policy, is_accepted, sum(bads), sum(goods), sum(earned - lost)
from {{ ref('int_rule_totals') }}
where decision = 'refer'
group by model, split, policy, is_accepted
{%- endif %}
