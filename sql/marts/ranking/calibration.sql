select
    model,
    split,
    decile,
    max(accounts) as accounts,
    max(mean_pd) as mean_pd,
    max(bad_rate) as bad_rate,
    {{ jeffreys_p_value('mean_pd', 'bad_rate', 'effective_loans') }} as jeffreys_p_value
from {{ ref('int_calibration') }} as deciles
cross join {{ source('raw', 'quadrature') }} as quadrature
group by model, split, decile
order by model, split, decile
