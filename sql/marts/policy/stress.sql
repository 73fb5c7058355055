-- The same loans are made. Bads gain weight and goods lose it, until the odds of bad are the scenario's multiple.
with scenarios as (
    select '' as scenario, 0e0 as odds_multiple where false
    {%- for name, multiple in var('stress', {}).items() %}
    union all select {{ quote_literal(name) }}, {{ multiple }}
    {%- endfor %}
),

stressed as (
    select
        totals.*,
        scenario,
        odds_multiple,
        {{ ratio('accepted_bads + accepted_goods', 'odds_multiple * accepted_bads + accepted_goods') }} as good_weight
    from {{ ref('int_policy_totals') }} as totals
    cross join scenarios
    where {{ is_visible_model() }}
)

select
    model,
    split,
    policy,
    scenario,
    odds_multiple,
    {{ ratio('odds_multiple * accepted_bads', 'odds_multiple * accepted_bads + accepted_goods') }} as bad_rate,
    {{ per_1000('coalesce(good_weight, 0) * (earned - odds_multiple * lost)') }} as profit_per_1000,
    case when earned >= 0 and lost > 0 then earned / lost end as break_even_multiple
from stressed
order by model, split, policy, odds_multiple, scenario
