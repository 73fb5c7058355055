select axis, predictor, raw_coefficient, standardised_coefficient, correlation
from {{ source('raw', 'canonical_coefficients') }}
order by axis, predictor
