-- One row per model, split and distinct pd: the only cumulative sum over the book.
-- Each curve gets a number, which is much faster to sort by than two names.
with curves as (
    select model, split, cast(row_number() over (order by position, split) as int) as curve
    from {{ ref('int_models') }} as models
    cross join {{ ref('int_splits') }} as splits
),

numbered as (
    select curve, pd, bads, goods, earned, lost, amount
    from {{ ref('int_pd_counts') }} as pd_counts
    inner join curves using (model, split)
),

pd_counts as (
    {{ merge_pd_counts('numbered', 'curve', ['amount']) }}
),

running as (
    {{ accumulate_counts('pd_counts', 'curve', others=['amount', 'lost']) }}
)

select model, split, pd, bads, goods, accepted_bads, accepted_goods, profit, accepted_amount, accepted_lost
from running
inner join curves using (curve)
