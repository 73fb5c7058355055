{# The totals that each policy accepts and rejects, from counts by pd. `rule_sides` has `lent_sums` for those with rules. #}
{% macro policy_totals(pd_counts, keys, rule_sides=none) -%}
    select
        {{ keys }},
        max(cutoff) as cutoff,
        sum(bads + goods) as accounts,
        {{ sum_where('bads', 'is_accepted') }} as accepted_bads,
        {{ sum_where('goods', 'is_accepted') }} as accepted_goods,
        {{ sum_where('bads', '(not is_accepted)') }} as rejected_bads,
        {{ sum_where('goods', '(not is_accepted)') }} as rejected_goods,
        {{ sum_where('earned', 'is_accepted') }} as earned,
        {{ sum_where('lost', 'is_accepted') }} as lost,
        sum(unlimited_profit) as accept_all_profit
    from (
        select
            {{ keys }},
            is_accepted,
            max(cutoff) as cutoff,
            sum(bads) as bads,
            sum(goods) as goods,
            sum(earned) as earned,
            sum(lost) as lost,
            sum(earned) - sum(lost) as unlimited_profit
        from (
            select pd_counts.*, policy, cutoff, {{ policy_accepts() }} as is_accepted
            from {{ pd_counts }} as pd_counts
            inner join {{ ref('int_cutoffs') }} as cutoffs using (model)
            where not {{ has_rules() }}
        ) as decided
        group by {{ keys }}, is_accepted
        {%- if var('policy_rules', {}) and rule_sides %}
        union all
        select {{ keys }}, is_accepted, cutoff, bads, goods, earned, lost, unlimited_profit from {{ rule_sides }} as ruled
        {%- endif %}
    ) as sides
    group by {{ keys }}
{%- endmacro %}

{% macro profit_columns() -%}
    cutoff,
    accounts,
    {{ ratio('accepted_bads + accepted_goods', 'accepted_bads + accepted_goods + rejected_bads + rejected_goods') }} as accept_rate,
    {{ ratio('accepted_bads', 'accepted_bads + accepted_goods') }} as bad_rate,
    earned - lost as profit,
    {{ per_1000('earned - lost') }} as profit_per_1000,
    {{ per_1000('earned - lost - accept_all_profit') }} as uplift_per_1000,
    {{ ratio('rejected_bads + accepted_goods', 'accounts') }} as accuracy,
    {{ ratio('rejected_bads', 'rejected_bads + accepted_bads') }} as sensitivity,
    {{ ratio('accepted_goods', 'accepted_goods + rejected_goods') }} as specificity
{%- endmacro %}

{% macro confusion_table(outcomes, keys) -%}
    {%- set categories = [
        ('ERROR1', 'bad accepted', 'accepted_bads', '0 - lost'),
        ('ERROR2', 'good rejected', 'rejected_goods', '0 * abs(lost)'),
        ('VALID1', 'bad rejected', 'rejected_bads', '0 * abs(lost)'),
        ('VALID2', 'good accepted', 'accepted_goods', 'earned'),
    ] -%}
    {% for category, label, members, profit in categories %}
    select
        {{ keys }},
        '{{ category }}' as category,
        '{{ label }}' as label,
        {{ members }} as accounts,
        {{ ratio(members, 'outcomes.accounts') }} as share,
        {{ profit }} as profit,
        {{ per_1000(profit, members) }} as profit_per_1000_in_category
    from {{ outcomes }} as outcomes
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
