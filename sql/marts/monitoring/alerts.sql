-- An alert needs a figure past its threshold, and further from its baseline than chance would put it.
{% set limit = var('alerts') %}

with batches as (
    select batches.*, known_loans - totals.bads as goods, referrals, promotions.refer_rate as refer_rate_at_promotion
    from {{ ref('batches') }} as batches
    inner join {{ ref('int_batch_totals') }} as totals on batches.batch_number = totals.batch_number
    inner join {{ source('history', 'promotions') }} as promotions on batches.promotion_id = promotions.promotion_id
    where batches.applications >= {{ limit.min_applications }}
),

-- In a small batch, one bin that is empty by chance gives a large PSI. The likelihood ratio has no such fault.
deviances as (
    select
        batch,
        variable,
        sum({{ count_deviance('drift_bins.applications', 'baseline_share * batches.applications') }})
            / (1 + max(batches.applications) / sum(baseline_loans)) as deviance,
        greatest(count(case when baseline_share > 0 then 1 end) - 1, 1) as df
    from {{ ref('drift_bins') }} as drift_bins
    inner join batches using (batch)
    group by batch, variable
),

alerts as (
    select date_rank, batch, 'psi' as alert, variable, psi as observed, {{ limit.psi }} as threshold,
        case when variable = 'pd' then 'The score' else variable end
        || ' has drifted: its PSI is ' || {{ format_decimal('psi', 2) }} || '.' as message
    from batches
    inner join {{ ref('drift') }} as drift using (batch)
    inner join deviances using (batch, variable)
    -- The chi-square quantile at four standard errors, by Wilson and Hilferty's cube.
    where psi > greatest({{ limit.psi }}, chance_psi) and deviance > df * power(1 - 2 / (9 * df) + 4 * sqrt(2 / (9 * df)), 3)

    union all
    select date_rank, batch, 'refer_rate', null, refer_rate, {{ limit.refer_rate }},
        {{ format_percent('refer_rate') }} || ' of applications were referred. Their flags say why.'
    from batches
    where refer_rate > {{ limit.refer_rate }} and {{ is_significant_excess(
        'referrals', 'applications * least(coalesce(refer_rate_at_promotion, 0), ' ~ limit.refer_rate ~ ')', 3.5
    ) }}

    union all
    select date_rank, batch, 'accept_rate_change', null, accept_rate - accept_rate_at_promotion,
        {{ limit.accept_rate_change }},
        {{ format_percent('accept_rate') }} || ' of applications were accepted, against '
        || {{ format_percent('accept_rate_at_promotion') }} || ' at promotion.'
    from batches
    where abs(accept_rate - accept_rate_at_promotion) > greatest(
        {{ limit.accept_rate_change }},
        3.5 * sqrt(abs(accept_rate_at_promotion * (1 - accept_rate_at_promotion)) / applications) + 1 / applications
    )

    union all
    select date_rank, batch, 'bad_rate_ratio', variable, observed, {{ limit.bad_rate_ratio }}, message
    from batches
    inner join {{ ref('int_bad_rate_alerts') }} as bad_rate_alerts using (batch)

    union all
    select date_rank, batch, 'auc_drop', null, accepted_auc_at_promotion - accepted_auc, {{ limit.auc_drop }},
        'Among accepted loans the AUC is ' || {{ format_decimal('accepted_auc', 3) }} || ', against '
        || {{ format_decimal('accepted_auc_at_promotion', 3) }} || ' at promotion.'
    from batches
    where bad_rate is not null and accepted_auc_at_promotion - accepted_auc > greatest(
        {{ limit.auc_drop }}, 3.5 * sqrt({{ ratio('bads + goods + 1', '12e0 * bads * goods') }})
    )
)

select batch, alert, variable, cast(observed as double) as observed, cast(threshold as double) as threshold, message
from alerts
order by date_rank, alert = 'psi' and variable <> 'pd', alert, observed desc, variable
