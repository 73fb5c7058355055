-- One row per alert, latest batch first. Within a batch, the drift of single predictors comes last.
select batch, message
from alerts
inner join batches using (batch)
order by date_rank desc, alert = 'psi' and variable <> 'pd', alert, observed desc, variable
