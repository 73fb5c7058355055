with variables as (
    select
        batch,
        variable,
        sum(psi) as psi,
        1 / sum(applications) + 1 / sum(baseline_loans) as noise,
        greatest(count(case when baseline_share > 0 then 1 end) - 1, 1) as df
    from {{ ref('drift_bins') }}
    group by batch, variable
)

-- Without drift, psi / noise is about chi-square. Four deviations allow for the many variables watched.
select batch, variable, psi, (df + 4 * sqrt(2 * df)) * noise as chance_psi
from variables
inner join {{ source('history', 'batches') }} as batches using (batch)
order by batch_number, variable <> 'pd', psi desc, variable
