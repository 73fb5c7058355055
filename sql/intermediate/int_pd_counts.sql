-- One row per model, split, distinct pd and break-even decision.
-- No cut-off can separate equal scores, so they enter every figure together.
with pd_counts as (
    select
        position,
        split,
        pd,
        breaks_even,
        min(score) as score,
        sum(weight * amount) as amount,
        {{ outcome_sums() }}
    from {{ ref('stg_scores') }}
    group by position, split, pd, breaks_even

    {%- for position in var('path_positions', []) %}
    {%- set pd = '(units_' ~ position ~ ' / ' ~ var('path_scale') ~ 'e0)' %}

    union all

    select
        {{ position }},
        case when is_train then 'train' else {{ quote_literal(var('comparison_split')) }} end,
        {{ pd }},
        breaks_even,
        null,
        null,
        sum(bads),
        sum(goods),
        sum(earned),
        sum(lost)
    from (select *, {{ breaks_even(pd) }} as breaks_even from {{ ref('int_path_accounts') }}) as accounts
    group by is_train, units_{{ position }}, breaks_even
    {%- endfor %}
)

select model, split, pd, breaks_even, score, bads, goods, earned, lost, amount
from pd_counts
inner join {{ ref('int_models') }} as models using (position)
