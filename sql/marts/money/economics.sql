-- Empty without `realised`, as there is then nothing to compare `gain` and `loss` with.
with accounts as (
    select
        accounts.split,
        accounts.is_bad,
        {{ var('economics_cell', "'(all)'") }} as cell,
        accounts.weight,
        accounts.amount,
        accounts.gain,
        accounts.loss,
        {{ 'accounts.realised' if var('realised', none) else '0e0' }} as realised
    from {{ ref('stg_accounts') }} as accounts
    inner join {{ source('raw', 'input') }} as loan on accounts.row_id = loan._cutline_row
    where {{ 'accounts.is_bad is not null and accounts.weight > 0' if var('realised', none) else 'false' }}
),

cells as (
    select
        split,
        is_bad,
        cell,
        count(*) as loans,
        sum(weight) as accounts,
        sum(weight * amount) as amount,
        sum(weight * {{ assumed_profit() }}) as expected,
        sum(weight * realised) as realised
    from accounts
    group by split, is_bad, cell
),

pooled as (
    select
        cells.*,
        case
            when cell = '(all)' or sum(loans) over (partition by split, cell) >= {{ min_group_loans() }} then cell
            else '(other)'
        end as reported_cell
    from cells
)

select
    split,
    is_bad,
    reported_cell as cell,
    sum(accounts) as accounts,
    sum(amount) as amount,
    sum(expected) as expected,
    sum(realised) as realised,
    {{ ratio('sum(expected)', 'sum(amount)') }} as expected_rate,
    {{ ratio('sum(realised)', 'sum(amount)') }} as realised_rate,
    case when is_bad then {{ 'loss' in var('fitted', {}) }} else {{ 'gain' in var('fitted', {}) }} end as is_fitted
from pooled
group by split, is_bad, reported_cell
order by split, is_bad, reported_cell
