with totals as (
    select
        totals.*,
        -- Bads show early and goods late, so the loans that have ended stand for a batch only when they are most of it.
        case when known_loans >= ({{ var('alerts').min_coverage }} - {{ rate_tolerance() }}) * loans then known_loans end
            as judged_loans,
        -- The applications that those loans stand for. Dividing by all would count a young loan as earning 0.
        {{ ratio('1e0 * applications * judged_loans', 'loans') }} as judged_applications,
        {{ ratio('forecast_bads', 'loans') }} as forecast_bad_rate,
        {{ per_1000('forecast_profit', 'applications') }} as forecast_profit_per_1000
    from {{ ref('int_batch_totals') }} as totals
),

progress as (
    select
        ages.batch_number,
        as_of,
        emergence_months is not null as is_judged_by_age,
        points.expected_bads as emerged_bads
    from {{ ref('int_batch_ages') }} as ages
    left join {{ ref('int_batch_expectations') }} as points on ages.batch_number = points.batch_number and as_of = point_date
)

select
    batches.batch,
    batches.batch_number,
    batches.promotion_id,
    promotions.model,
    promotions.policy,
    batches.scored_at,
    batches.file,
    applications,
    loans / applications as accept_rate,
    referrals / applications as refer_rate,
    forecast_bad_rate,
    forecast_profit_per_1000,
    {{ ratio('known_loans', 'loans') }} as outcome_coverage,
    coalesce({{ ratio('expected_bads', 'judged_loans') }}, forecast_bad_rate) as expected_bad_rate,
    {{ ratio('bads', 'judged_loans') }} as bad_rate,
    coalesce({{ per_1000('expected_profit', 'judged_applications') }}, forecast_profit_per_1000)
        as expected_profit_per_1000,
    {{ per_1000('profit', 'judged_applications') }} as profit_per_1000,
    ranks.auc,
    ranks.ks,
    ranks.accepted_auc,
    ranks.accepted_ks,
    {%- for figure in ['accept_rate', 'bad_rate', 'profit_per_1000', 'auc', 'ks', 'accepted_auc', 'accepted_ks'] %}
    promotions.{{ figure }} as {{ figure }}_at_promotion,
    {%- endfor %}
    totals.applied_on,
    as_of as outcomes_as_of,
    bads,
    case when as_of is not null or known_loans > 0 then {{ ratio('bads', 'loans') }} end as bad_rate_to_date,
    case when is_judged_by_age then emerged_bads else coalesce(forecast_bads, 0) end as expected_bads_to_date,
    is_judged_by_age,
    row_number() over (
        -- A batch that an earlier format recorded has no date, but its name may be one.
        order by coalesce(totals.applied_on, try_strptime(batch, ['%Y-%m', '%Y-%m-%d']), scored_at), batches.batch_number
    ) as date_rank
from {{ source('history', 'batches') }} as batches
inner join {{ source('history', 'promotions') }} as promotions on batches.promotion_id = promotions.promotion_id
inner join totals on batches.batch_number = totals.batch_number
inner join progress on batches.batch_number = progress.batch_number
left join {{ ref('int_batch_rank_statistics') }} as ranks on batches.batch_number = ranks.batch_number
order by date_rank
