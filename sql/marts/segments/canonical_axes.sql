select axis, canonical_correlation, eigenvalue, wilks_lambda
from {{ source('raw', 'canonical_axes') }}
order by axis
