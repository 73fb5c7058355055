{# One row per model in `accounts`: its net profit, how far that trails the best, and the standard error of the gap. #}
{% macro profit_gaps(accounts) -%}
    with totals as (
        select
            model,
            {{ per_1000('sum(weight * profit)', 'sum(weight)') }} as gross
        from {{ accounts }} as judged
        group by model
    ),

    profits as (
        select model, position, predictor_count, gross - data_cost_per_1000 as net_profit_per_1000
        from totals
        inner join {{ ref('int_models') }} as models using (model)
    ),

    best as (
        select model, net_profit_per_1000 as best_per_1000
        from profits
        order by round(net_profit_per_1000, 8) desc nulls last, predictor_count, position
        limit 1
    ),

    best_decisions as (
        select row_id, profit as best_profit
        from {{ accounts }} as judged
        inner join best using (model)
    ),

    -- Both models meet the same accounts, so only those on which they disagree add noise.
    differences as (
        select
            model,
            row_id,
            weight,
            best_profit - profit as difference
        from {{ accounts }} as judged
        inner join best_decisions using (row_id)
    ),

    standard_errors as (
        select model, 1000 * sqrt({{ variance_of_mean('difference') }}) as gap_se
        from {{ group_by_borrower('differences', ['model'], ['difference']) }}
        group by model
    )

    select
        profits.model,
        net_profit_per_1000,
        case
            when best_per_1000 - net_profit_per_1000 < 1e-8 then 0 else best_per_1000 - net_profit_per_1000
        end as gap_to_best_per_1000,
        gap_se
    from profits
    inner join standard_errors on profits.model = standard_errors.model
    cross join best
{%- endmacro %}
