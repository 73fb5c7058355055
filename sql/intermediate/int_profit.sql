-- One row per model, split and policy, hidden models included.
select
    model,
    split,
    policy,
    {{ profit_columns() }},
    {{ ratio('coalesce(referred_accounts, 0)', 'accounts') }} as refer_rate
from {{ ref('int_policy_totals') }} as totals
left join (
    select model, split, policy, sum(bads + goods) as referred_accounts
    from {{ ref('int_referrals') }}
    group by model, split, policy
) as referrals using (model, split, policy)
