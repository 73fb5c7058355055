-- Fitting counts with weights that average 1. Here the counts return to the scale of train.
with bins as (
    select
        scorecard.*,
        (splits.bads + splits.goods) / sum(scorecard.accounts) over (partition by model, predictor) as scale
    from {{ source('raw', 'scorecard') }} as scorecard
    inner join {{ ref('int_splits') }} as splits on splits.split = 'train'
)

select
    model,
    predictor,
    bin_number,
    bin,
    lower_bound,
    upper_bound,
    scale * accounts as accounts,
    scale * goods as goods,
    scale * bads as bads,
    bad_rate,
    woe,
    sum(information_value) over (partition by model, predictor) as information_value,
    points
from bins
order by model, predictor, bin_number
