{% set keys = 'model, segmentation, segment' %}

-- A segment's own cut-off replaces only the policy's cut-off. Any rules and limit stay.
with judged as (
    {%- if var('policy') in var('policy_rules', {}) %}
    select {{ keys }}, split, bads, goods, earned, lost, own_accepts
    from {{ ref('int_segment_rule_totals') }}
    where policy = {{ quote_literal(var('policy')) }}
    {%- else %}
    select {{ keys }}, split, bads, goods, earned, lost, pd <= cutoff as own_accepts
    from {{ ref('int_segment_pd_counts') }} as pd_counts
    left join {{ ref('int_segment_cutoffs') }} as own using ({{ keys }})
    {%- endif %}
),

own_results as (
    select
        {{ keys }},
        split,
        max(cutoff) as own_cutoff,
        {{ sum_where('bads + goods', 'own_accepts') }} / sum(bads + goods) as own_accept_rate,
        {{ sum_where('earned - lost', 'own_accepts') }} as own_profit
    from judged
    left join {{ ref('int_segment_cutoffs') }} as own using ({{ keys }})
    where split = {{ quote_literal(var('comparison_split')) }}
    group by {{ keys }}, split
)

select
    {{ keys }},
    accounts,
    own_cutoff,
    own_accept_rate,
    {{ per_1000('own_profit') }} as own_profit_per_1000,
    policy,
    cutoff as policy_cutoff,
    accept_rate as policy_accept_rate,
    profit_per_1000 as policy_profit_per_1000,
    own_profit - profit as profit_change,
    {{ per_1000('own_profit - profit') }} as profit_change_per_1000,
    is_small
from own_results
inner join {{ ref('segment_profit') }} as shared using ({{ keys }}, split)
where policy = {{ quote_literal(var('policy')) }}
order by {{ keys }}
