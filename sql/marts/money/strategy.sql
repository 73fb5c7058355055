with strategy as (
    {{ strategy_table(ref('int_curve'), 'model, split', ['accepted_bads', 'accepted_goods', 'accepted_amount', 'accepted_lost']) }}
),

-- Ties can bring several targets to one cut-off. They share its margin over the cut-off before.
margins as (
    select
        model,
        split,
        cutoff,
        {{ ratio('bads - lag(bads, 1, 0) over by_cutoff', 'accounts - lag(accounts, 1, 0) over by_cutoff') }} as marginal_bad_rate
    from (
        select distinct model, split, cutoff, accepted_bads as bads, accepted_bads + accepted_goods as accounts from strategy
    ) as cutoffs
    window by_cutoff as (partition by model, split order by cutoff)
)

select
    model,
    split,
    target_accept_rate,
    cutoff,
    case when has_own_scale then cutoff_score else cutoff end as cutoff_score,
    accept_rate,
    bad_rate,
    profit,
    profit_per_1000,
    accepted_amount as amount_lent,
    {{ ratio('accepted_lost', 'accepted_amount') }} as loss_rate,
    marginal_bad_rate
from strategy
inner join margins using (model, split, cutoff)
inner join {{ ref('int_models') }} as models using (model)
left join ({{ map_cutoff_scores('strategy') }}) as scale using (model, cutoff)
where not is_hidden
order by model, split, target_accept_rate
