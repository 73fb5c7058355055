-- One row: a model's figures on one split, which a promotion keeps as its baseline.
with loans as (
    select model, pd, is_bad, weight, is_accepted
    from {{ ref('int_policy_decisions') }}
    where model = {{ model | literal }} and split = {{ split | literal }}
),

accepted as (
    select
        sum(weight * pd) / sum(weight) as expected_bad_rate,
        -- The number of unweighted loans whose count of bads would vary as much.
        sum(weight * pd) * sum(weight) / nullif(sum(weight * weight * pd), 0) as accepted_loans
    from loans
    where is_accepted
)

select split, accept_rate, refer_rate, bad_rate, profit_per_1000, auc, ks, accepted_auc, accepted_ks, accepted.*
from {{ ref('profit') }} as profit
inner join ({{ ranking_of_all_and_accepted('loans', 'model') }}) as ranking using (model)
cross join accepted
where policy = {{ policy | literal }} and split = {{ split | literal }}
