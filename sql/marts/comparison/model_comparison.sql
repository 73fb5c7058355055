-- DeLong's variance is the variance of the mean placement among bads, plus that among goods.
with by_outcome as (
    select
        model,
        {{ variance_of_mean('placement') }} as own,
        {{ variance_of_mean('placement_gap') }} as paired
    from {{ group_by_borrower(ref('int_champion_pairs'), ['model', 'is_bad'], ['placement', 'placement_gap']) }}
    group by model, is_bad
),

errors as (
    select
        model,
        case when count(own) = 2 then sqrt(sum(own)) end as auc_se,
        case when count(paired) = 2 then sqrt(sum(paired)) end as auc_gap_se
    from by_outcome
    group by model
),

compared as (
    select
        metrics.*,
        gaps.gap_to_best_per_1000,
        gaps.gap_se,
        is_champion,
        chosen_on,
        selection.auc as selection_auc,
        selection.net_profit_per_1000 as selection_profit_per_1000,
        selection.gap_to_best_per_1000 as selection_gap_per_1000,
        selection.gap_se as selection_gap_se,
        auc_se,
        metrics.auc - max(case when is_champion then metrics.auc end) over () as auc_gap_to_champion,
        auc_gap_se
    from {{ ref('int_model_metrics') }} as metrics
    inner join {{ ref('int_model_ranking') }} as ranking using (model)
    inner join {{ ref('int_profit_gaps') }} as gaps using (model)
    inner join {{ ref('int_selection') }} as selection using (model)
    inner join errors using (model)
),

-- A model that ranks as the champion does has a gap and an error of rounding noise, and no test.
{% set z = 'auc_gap_to_champion / case when auc_gap_se > 1e-9 then auc_gap_se end' %}
tests as (
    select model, {{ chi_square_tail('power(' ~ z ~ ', 2)', 1) }} as auc_p_value
    from compared
    cross join {{ source('raw', 'quadrature') }} as quadrature
    group by model
)

select
    model,
    kind,
    predictor_count,
    auc,
    auc_se,
    auc_gap_to_champion,
    auc_gap_se,
    auc_p_value,
    ks,
    accept_rate,
    refer_rate,
    bad_rate,
    accuracy,
    sensitivity,
    specificity,
    profit_per_1000,
    net_profit_per_1000,
    gap_to_best_per_1000,
    gap_se,
    is_champion,
    chosen_on,
    selection_auc,
    selection_profit_per_1000,
    selection_gap_per_1000,
    selection_gap_se
from compared
inner join tests using (model)
order by round(net_profit_per_1000, 8) desc nulls last, position
