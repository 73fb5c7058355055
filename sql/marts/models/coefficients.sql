select
    model,
    term,
    predictor,
    estimate,
    std_error,
    wald_chi2,
    p_value,
    case when estimate < 700 then exp(estimate) end as odds_ratio,
    is_penalised
from {{ source('raw', 'coefficients') }}
order by model, predictor nulls first, term
