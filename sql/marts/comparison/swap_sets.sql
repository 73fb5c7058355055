with swapped as (
    select
        model,
        case when is_accepted then 'swap_in' else 'swap_out' end as swap,
        sum(weight) as accounts,
        {{ sum_weight_where('is_bad') }} as bads,
        sum(weight * (profit + champion_profit)) as profit
    from {{ ref('int_champion_pairs') }}
    where is_accepted <> champion_accepts
    group by model, is_accepted
),

pairs as (
    select challengers.model, champions.model as champion, swap, direction
    from {{ ref('int_model_ranking') }} as challengers
    cross join {{ ref('int_model_ranking') }} as champions
    cross join (values ('swap_in', 1), ('swap_out', -1)) as swaps (swap, direction)
    where champions.is_champion and not challengers.is_champion
),

book as (
    select bads + goods as all_accounts
    from {{ ref('int_splits') }}
    where split = {{ quote_literal(var('comparison_split')) }}
)

select
    model,
    swap,
    champion,
    coalesce(accounts, 0) as accounts,
    coalesce(accounts, 0) / all_accounts as share,
    bads / accounts as bad_rate,
    coalesce(profit, 0) as profit,
    {{ per_1000('coalesce(direction * profit, 0)', 'all_accounts') }} as profit_change_per_1000
from pairs
left join swapped using (model, swap)
cross join book
order by model, swap
