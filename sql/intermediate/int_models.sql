-- One row per model, hidden ones included, with what its data costs.
with costs as (
    select used.model, count(*) as predictor_count, coalesce(sum(costs.cost), 0) as cost
    from {{ source('raw', 'model_predictors') }} as used
    left join {{ source('raw', 'predictor_costs') }} as costs on used.predictor = costs.predictor
    group by used.model
)

select
    model,
    position,
    kind,
    is_hidden,
    has_own_scale,
    predictor_count,
    predictor_names,
    1000 * cost as data_cost_per_1000
from {{ source('raw', 'models') }} as models
inner join costs using (model)
