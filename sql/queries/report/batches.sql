-- One row per batch, latest first, with the PSI of its pd and its number of alerts.
with alert_counts as (
    select batch, count(*) as alert_count
    from alerts
    group by batch
)

select batches.*, drift.psi, coalesce(alert_counts.alert_count, 0) as alert_count
from batches
left join drift on batches.batch = drift.batch and drift.variable = 'pd'
left join alert_counts on batches.batch = alert_counts.batch
order by batches.date_rank desc
