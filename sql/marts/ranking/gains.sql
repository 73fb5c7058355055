with running as (
    select
        deciles.*,
        sum(bads) over riskier as cum_bads,
        sum(goods) over riskier as cum_goods,
        sum(bads) over (partition by model, split) as all_bads,
        sum(goods) over (partition by model, split) as all_goods
    from {{ ref('deciles') }} as deciles
    window riskier as (partition by model, split order by decile)
)

select
    model,
    split,
    decile,
    accounts,
    bads,
    goods,
    bad_rate,
    min_pd,
    max_pd,
    mean_pd,
    cum_bads,
    cum_bads / (cum_bads + cum_goods) as cum_bad_rate,
    {{ ratio('cum_bads', 'all_bads') }} as capture_rate,
    {{ ratio('cum_bads / (cum_bads + cum_goods)', 'all_bads / (all_bads + all_goods)') }} as lift,
    {{ ratio('bad_rate', 'all_bads / (all_bads + all_goods)') }} as decile_lift,
    abs({{ ratio('cum_bads', 'all_bads') }} - {{ ratio('cum_goods', 'all_goods') }}) as ks
from running
order by model, split, decile
