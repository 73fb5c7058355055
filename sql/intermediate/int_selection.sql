-- One row per visible model: the figures on which the champion is chosen.
{% if var('selection_max_draw', none) is none -%}
select model, split as chosen_on, gaps.net_profit_per_1000, gap_to_best_per_1000, gap_se, auc
from {{ ref('int_profit_gaps') }} as gaps
inner join {{ ref('int_model_metrics') }} as metrics using (model)
{%- else -%}
with gaps as (
    {{ profit_gaps(ref('int_selection_accounts')) }}
),

pd_counts as (
    select model, pd, {{ sum_weight_where('is_bad') }} as bads, {{ sum_weight_where('not is_bad') }} as goods
    from {{ ref('int_selection_accounts') }}
    group by model, pd
),

placed as (
    select model, bads, goods, sum(goods) over (partition by model order by pd) - goods / 2 as safer_goods
    from pd_counts
),

ranks as (
    select model, {{ ratio('sum(bads * safer_goods)', 'sum(bads) * sum(goods)') }} as auc
    from placed
    group by model
)

select model, 'train' as chosen_on, net_profit_per_1000, gap_to_best_per_1000, gap_se, auc
from gaps
inner join ranks using (model)
{%- endif %}
