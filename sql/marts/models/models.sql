select model, position, kind, predictor_count, predictor_names, data_cost_per_1000, has_own_scale
from {{ ref('int_models') }}
where not is_hidden
order by position
