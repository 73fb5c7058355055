with sizes as (
    select segment, max(accounts) as accounts, max(bad_rate) as bad_rate
    from {{ ref('segment_profit') }}
    where segmentation = 'cluster' and split = 'train' and policy = 'accept_all'
    group by segment
)

select cluster, description, accounts, bad_rate, can1_mean, can2_mean
from {{ source('raw', 'clusters') }} as clusters
left join sizes on cast(cluster as varchar) = segment
order by cluster
