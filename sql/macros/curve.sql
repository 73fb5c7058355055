{# The sums that every curve is made of. `earned` is by the goods, `lost` by the bads, if all are accepted.
   With an empty `aggregate`, they are one account's terms. #}
{% macro outcome_sums(aggregate='sum') -%}
    {{ aggregate }}(case when is_bad then weight else 0 end) as bads,
    {{ aggregate }}(case when not is_bad then weight else 0 end) as goods,
    {{ aggregate }}(case when is_bad then 0 else weight * {{ realised_gain() }} end) as earned,
    {{ aggregate }}(case when is_bad then weight * {{ realised_loss() }} else 0 end) as lost
{%- endmacro %}

{# Where gain and loss vary by loan, break-even splits a pd's counts in two. A curve needs them merged. #}
{% macro merge_pd_counts(pd_counts, keys, others=[]) -%}
    select {{ keys }}, pd, sum(bads) as bads, sum(goods) as goods, sum(earned) as earned, sum(lost) as lost
        {%- for column in others %}, sum({{ column }}) as {{ column }}{% endfor %}
    from {{ pd_counts }}
    group by {{ keys }}, pd
{%- endmacro %}

{% macro cumulative_sum(column, keys) -%}
    sum({{ column }}) over (partition by {{ keys }} order by pd rows between unbounded preceding and current row)
{%- endmacro %}

{# From one row per keys and pd: what a cut-off at each pd accepts. #}
{% macro accumulate_counts(pd_counts, keys, profit='earned - lost', others=[]) -%}
    select
        {{ keys }},
        pd,
        bads,
        goods,
        {{ cumulative_sum('bads', keys) }} as accepted_bads,
        {{ cumulative_sum('goods', keys) }} as accepted_goods
        {%- for column in others %},
        {{ cumulative_sum(column, keys) }} as accepted_{{ column }}
        {%- endfor %}
        {%- if profit %},
        {{ cumulative_sum(profit, keys) }} as profit
        {%- endif %}
    from {{ pd_counts }}
{%- endmacro %}

{# Cumulative counts with their totals and rates. The totals are the curve's own end, so rates end at exactly 1. #}
{% macro add_rates(running, keys) -%}
    select
        running.*,
        all_bads,
        all_goods,
        all_bads + all_goods as accounts,
        {{ ratio('accepted_bads + accepted_goods', 'all_bads + all_goods') }} as accept_rate,
        {{ ratio('accepted_bads + accepted_goods - bads - goods', 'all_bads + all_goods') }} as accept_rate_below,
        {{ ratio('accepted_bads', 'accepted_bads + accepted_goods') }} as bad_rate,
        {{ ratio('accepted_goods', 'all_goods') }} - {{ ratio('accepted_bads', 'all_bads') }} as gap
    from {{ running }} as running
    inner join (
        select {{ keys }}, max(accepted_bads) as all_bads, max(accepted_goods) as all_goods
        from {{ running }}
        group by {{ keys }}
    ) as totals using ({{ keys }})
{%- endmacro %}

{# KS, AUC and AUKS of each curve, with the weight of concordant and tied pairs. #}
{% macro rank_statistics(curve, keys) -%}
    {%- set gap_below = 'gap - ' ~ ratio('goods', 'all_goods') ~ ' + ' ~ ratio('bads', 'all_bads') -%}
    select
        {{ keys }},
        max(accounts) as accounts,
        max(all_bads * all_goods) as pairs,
        sum(bads * (accepted_goods - goods)) as concordant,
        sum(bads * goods) as tied,
        max(abs(gap)) as ks,
        {{ ratio('sum(bads * (accepted_goods - goods / 2))', 'max(all_bads * all_goods)') }} as auc,
        sum((accept_rate - accept_rate_below) * (gap + {{ gap_below }}) / 2) as auks
    from {{ curve }}
    group by {{ keys }}
{%- endmacro %}

{# Of `steps` equal steps in acceptance, how many a rate has reached. #}
{% macro steps_reached(rate, steps) -%}
    floor(({{ rate }} + {{ rate_tolerance() }}) * {{ steps }})
{%- endmacro %}

{% macro crosses_step(steps) -%}
    {{ steps_reached('accept_rate', steps) }} > {{ steps_reached('accept_rate_below', steps) }}
{%- endmacro %}

{# For 5%, 10% ... 100% acceptance, the lowest pd that reaches it. #}
{% macro strategy_table(curve, keys, others=[]) -%}
    select
        {{ keys }},
        step / 20e0 as target_accept_rate,
        pd as cutoff,
        {%- for column in others %}
        {{ column }},
        {%- endfor %}
        accept_rate,
        bad_rate,
        profit,
        {{ per_1000('profit') }} as profit_per_1000
    from (select * from {{ curve }} where {{ crosses_step(20) }}) as crossings
    inner join {{ counting(20, 'step') }}
        on step > {{ steps_reached('accept_rate_below', 20) }} and step <= {{ steps_reached('accept_rate', 20) }}
{%- endmacro %}

{# The lowest pd that earns the most; -1, to accept no one, if none earns anything. #}
{% macro most_profitable_cutoff(curve, keys) -%}
    select {{ keys }}, min(case when best > tolerance then pd else -1 end) as cutoff
    from {{ curve }} as curve
    inner join (
        select {{ keys }}, max(profit) as best, 1e-12 * max(abs(profit)) as tolerance
        from {{ curve }}
        group by {{ keys }}
    ) as peaks using ({{ keys }})
    where profit >= best - tolerance
    group by {{ keys }}
{%- endmacro %}

{# Each distinct model and cutoff of `points`, with that cut-off on the model's own scale. #}
{% macro map_cutoff_scores(points) -%}
    select model, cutoff, min(score) as cutoff_score
    from (select distinct model as point_model, cutoff from {{ points }}) as requested
    inner join {{ ref('int_pd_counts') }} as pd_counts on point_model = model and cutoff = pd
    where score is not null
    group by model, cutoff
{%- endmacro %}
