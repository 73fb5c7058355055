with champion as (
    select model, {{ quote_literal(var('policy')) }} as policy, {{ quote_literal(var('headline_split')) }} as split
    from {{ ref('int_model_ranking') }}
    where is_champion
),

accounts as (
    select
        row_id,
        weight,
        profit,
        profit - profit_if_accepted as uplift
    {#- The accounts of the comparison split are already stored. #}
    from {{ ref('int_comparison_accounts' if var('headline_split') == var('comparison_split') else 'int_policy_decisions') }} as decided
    inner join champion using (model, split)
),

-- Half the width of a 95% interval.
margins as (
    select
        1959.964 * sqrt({{ variance_of_mean('profit') }}) as profit_margin,
        1959.964 * sqrt({{ variance_of_mean('uplift') }}) as uplift_margin
    from {{ group_by_borrower('accounts', [], ['profit', 'uplift']) }}
),

-- Accounts that lack an imported score share one pd, which a cut-off on that score says nothing about.
unscored as (
    select max(pd) as unscored_pd
    from {{ ref('int_pd_counts') }} as pd_counts
    inner join champion using (model)
    inner join {{ ref('int_models') }} as models using (model)
    where has_own_scale and score is null
)

select
    model,
    policy,
    split,
    predictor_count,
    predictor_names,
    cutoffs.cutoff,
    cutoff_score,
    unscored_pd,
    profit.accounts,
    accept_rate,
    refer_rate,
    bad_rate,
    profit_per_1000,
    profit_per_1000 - profit_margin as profit_ci_lower,
    profit_per_1000 + profit_margin as profit_ci_upper,
    bads / (bads + goods) as accept_all_bad_rate,
    {{ per_1000('accept_all_profit', 'bads + goods') }} as accept_all_per_1000,
    uplift_per_1000,
    uplift_per_1000 - uplift_margin as uplift_ci_lower,
    uplift_per_1000 + uplift_margin as uplift_ci_upper,
    data_cost_per_1000,
    uplift_per_1000 - data_cost_per_1000 as net_uplift_per_1000,
    auc,
    ks,
    {{ var('has_own_economics') }} as has_own_economics,
    nullif({{ quote_literal(var('placeholders', []) | join(' and ')) }}, '') as placeholders
from champion
inner join {{ ref('int_models') }} as models using (model)
inner join {{ ref('cutoffs') }} as cutoffs using (model, policy)
inner join {{ ref('profit') }} as profit using (model, split, policy)
inner join {{ ref('int_rank_statistics') }} as ranks using (model, split)
inner join {{ ref('int_splits') }} as splits using (split)
cross join margins
cross join unscored
