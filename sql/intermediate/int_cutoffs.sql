-- One row per model and policy. Cut-offs are chosen on train, and -1 accepts no one.
with policies as (
    select model, policy, rule, target
    from {{ ref('int_models') }} as models
    cross join {{ source('raw', 'policies') }} as policies
    where not is_hidden or policy = {{ quote_literal(var('policy')) }}
),

train as (
    select model, pd, accept_rate, bad_rate, profit
    from {{ ref('int_curve') }}
    where split = 'train'
),

most_profitable as (
    {{ most_profitable_cutoff('train', 'model') }}
),

candidates as (
    select model, policy, target, pd, accept_rate, bad_rate
    from policies
    inner join train using (model)
    where rule in ('accept_rate', 'max_bad_rate') and not {{ has_rules() }}
    {%- if var('policy_rules', {}) %}
    union all
    select model, policy, target, pd, accept_rate, bad_rate
    from policies
    inner join {{ ref('int_rule_curves') }} as curves using (model, policy)
    {%- endif %}
),

targeted as (
    select
        model,
        policy,
        min(case when accept_rate >= target - {{ rate_tolerance() }} then pd end) as lowest_reaching,
        max(case when bad_rate <= target + 1e-12 then pd end) as highest_within
    from candidates
    group by model, policy
),

shared_break_even as (
    select
        case when max(max_break_even) - min(min_break_even) < 1e-12 then max(max_break_even) end as cutoff
    from {{ ref('int_splits') }}
)

select
    policies.model,
    policies.policy,
    policies.rule,
    case policies.rule
        when 'break_even' then shared_break_even.cutoff
        when 'accept_all' then 1
        when 'max_profit' then most_profitable.cutoff
        when 'max_ks' then ranks.ks_pd
        when 'second_decile' then deciles.mean_pd
        when 'cutoff' then policies.target
        when 'score' then policies.target
        -- Rules may reject so many that no cut-off reaches the rate.
        when 'accept_rate' then case when policies.target = 0 then -1 else coalesce(targeted.lowest_reaching, 1) end
        when 'max_bad_rate' then coalesce(targeted.highest_within, -1)
    end as cutoff
from policies
cross join shared_break_even
left join most_profitable on policies.model = most_profitable.model
left join targeted on policies.model = targeted.model and policies.policy = targeted.policy
left join {{ ref('int_rank_statistics') }} as ranks on policies.model = ranks.model and ranks.split = 'train'
left join {{ ref('int_deciles') }} as deciles
    on policies.model = deciles.model and deciles.split = 'train' and deciles.decile = 2
