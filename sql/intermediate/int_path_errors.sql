-- One row per pair of visible models on one selection path: the paired standard error of their gap in profit.
with pairs as (
    select model as first_model, scored_as as second_model
    from {{ source('raw', 'paths') }}
    where model < scored_as and scored_as in (select model from {{ source('raw', 'paths') }})
),

differences as (
    select
        first_model,
        second_model,
        first_accounts.row_id,
        first_accounts.weight,
        first_accounts.profit - second_accounts.profit as difference
    from pairs
    inner join {{ ref('int_comparison_accounts') }} as first_accounts on first_model = first_accounts.model
    inner join {{ ref('int_comparison_accounts') }} as second_accounts on second_model = second_accounts.model and first_accounts.row_id = second_accounts.row_id
)

select first_model, second_model, 1000 * sqrt({{ variance_of_mean('difference') }}) as gap_se
from {{ group_by_borrower('differences', ['first_model', 'second_model'], ['difference']) }}
group by first_model, second_model
