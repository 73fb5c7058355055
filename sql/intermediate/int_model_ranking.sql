-- One row per visible model: whether it is the champion.
select
    model,
    1 = row_number() over (
        order by
            {%- if var('policy') in var('policy_models', {}) %}
            model <> {{ quote_literal(var('policy_models')[var('policy')]) }},  -- no other model can be promoted with it
            {%- endif %}
            {%- if var('has_own_economics') %}
            case when gap_to_best_per_1000 <= coalesce(gap_se, 0) + 1e-8 then 0 else 1 end,
            predictor_count,
            round(net_profit_per_1000, 8) desc nulls last,
            {%- else %}
            round(auc, 10) desc nulls last,  -- placeholder economics decide nothing
            predictor_count,
            {%- endif %}
            position
    ) as is_champion
from {{ ref('int_selection') }} as selection
inner join {{ ref('int_models') }} as models using (model)
