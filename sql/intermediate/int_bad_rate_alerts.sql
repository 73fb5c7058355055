-- One row per batch with too many bads for its age or, if it has none, one for the last year's batches together.
-- Each batch is tested again every month, so it needs more standard errors than a single test would.
{% set limit = var('alerts') %}

with batches as (
    select
        batches.*,
        -- Once most outcomes are in, the loans that have none are not expected to add bads.
        least(expected_bads_to_date, case when bad_rate is not null then expected_bads end) as reference_bads
    from {{ ref('batches') }} as batches
    inner join {{ ref('int_batch_totals') }} as totals on batches.batch_number = totals.batch_number
    where bad_rate_to_date is not null and batches.applications >= {{ limit.min_applications }}
),

tested as (
    select
        batches.*,
        bads > {{ limit.bad_rate_ratio }} * reference_bads and {{ is_significant_excess('bads', 'reference_bads', 3.75) }}
            as is_alert
    from batches
),

-- Small batches that are each within chance can be plain together.
pooled as (
    select
        arg_max(batch, date_rank) as batch,
        count(*) as batch_count,
        cast(sum(bads) as bigint) as bads,
        sum(reference_bads) as reference_bads
    from tested
    where is_judged_by_age and date_diff('month', applied_on, (select max(applied_on) from tested)) < 12
    having count(*) > 1 and not bool_or(is_alert)
)

select
    batch,
    cast(null as varchar) as variable,
    bads / greatest(reference_bads, 0.5) as observed,
    cast(bads as varchar) || ' accepted loans went bad, where the model expected ' || {{ format_decimal('reference_bads', 1) }}
    || case when is_judged_by_age then ' by ' || cast(outcomes_as_of as varchar) else ' in all' end || '.' as message
from tested
where is_alert

union all

select
    batch,
    '(pooled)',
    bads / greatest(reference_bads, 0.5),
    'In the last ' || cast(batch_count as varchar) || ' batches together, ' || cast(bads as varchar)
    || ' accepted loans went bad, where the model expected ' || {{ format_decimal('reference_bads', 1) }} || ' by now.'
from pooled
where bads > {{ limit.bad_rate_ratio }} * reference_bads and {{ is_significant_excess('bads', 'reference_bads', 2.75) }}
