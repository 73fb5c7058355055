-- One row per protected column in which the headline's policy accepts some group much less often, beyond chance.
with lowest as (
    select fairness.*
    from {{ ref('fairness') }} as fairness
    inner join (select model, split, policy from {{ ref('headline') }}) as headline using (model, split, policy)
    where is_adverse
    qualify row_number() over (partition by attribute order by impact_ratio, group_name) = 1
)

select
    'warning' as severity,
    'fairness' as topic,
    'adverse_impact' as code,
    lowest.model,
    'Policy ' || policy || ' accepts one group of ' || lowest.attribute || ' at '
    || {{ format_decimal('floor(100 * impact_ratio) / 100', 2) }} || ' times the rate of another, which is under 0.8 beyond chance.'
    || coalesce(' The predictor that most stands in for it is ' || predictor || '.', '') || ' See the fairness view.' as message,
    '"' || group_name || '" against "' || reference_group || '"' as cell_values
from lowest
left join {{ ref('fairness_proxies') }} as proxies
    on lowest.model = proxies.model and lowest.attribute = proxies.attribute and proxy_rank = 1 and association >= 0.05
