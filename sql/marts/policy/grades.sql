-- Empty without `grades`.
with totals as (
    select
        model,
        split,
        {{ assign_grade('pd', var('grades', [])) }} as grade,
        sum(bads + goods) as accounts,
        sum(bads) as bads,
        sum(pd * (bads + goods)) / sum(bads + goods) as mean_pd,
        sum(bads) / sum(bads + goods) as bad_rate,
        sum(earned - lost) as profit_if_accepted
    from {{ ref('int_pd_counts') }}
    where {{ is_visible_model() if var('grades', []) else 'false' }}
    group by 1, 2, 3
),

sized as (
    select totals.*, {{ count_effective_loans('accounts', 'mean_pd') }} as effective_loans
    from totals
    inner join (select split, weight_per_bad, weight_per_good from {{ ref('int_splits') }}) as splits using (split)
)

select
    model,
    split,
    grade,
    accounts,
    accounts / sum(accounts) over (partition by model, split) as share,
    bads,
    mean_pd,
    bad_rate,
    {{ jeffreys_p_value('least(mean_pd, 1)', 'bad_rate', 'effective_loans') if var('grades', []) else 'cast(null as double)' }}
        as jeffreys_p_value,
    profit_if_accepted
from sized
cross join {{ source('raw', 'quadrature') }} as quadrature
group by model, split, grade, accounts, bads, mean_pd, bad_rate, profit_if_accepted
order by model, split, mean_pd
