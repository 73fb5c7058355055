select model, step, removed, df, wald_chi2, p_value, predictor_count, reason
from {{ source('raw', 'selection_steps') }}
order by model, step
