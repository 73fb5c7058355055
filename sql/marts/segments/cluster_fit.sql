select clusters, pseudo_f, r_squared, pillai_trace, hotelling_trace
from {{ source('raw', 'cluster_fit') }}
