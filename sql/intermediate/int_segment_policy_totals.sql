-- One row per visible model, split, policy and segment.
with outcomes as (
    {{ policy_totals(ref('int_segment_pd_counts'), 'model, split, policy, segmentation, segment', ref('int_segment_rule_totals')) }}
),

sizes as (
    select
        split,
        segmentation,
        segment,
        coalesce(sum(pd_counts.bads / weight_per_bad), 0) / count(distinct model) as bad_loans,
        coalesce(sum(pd_counts.goods / weight_per_good), 0) / count(distinct model) as good_loans
    from {{ ref('int_segment_pd_counts') }} as pd_counts
    inner join {{ ref('int_splits') }} as splits using (split)
    group by split, segmentation, segment
)

-- Below 20 bads a bad rate is uncertain by over 40% of itself, unless the goods are many.
select outcomes.*, round(bad_loans + good_loans) < 200 or (round(bad_loans) < 20 and good_loans < 1000) as is_small
from outcomes
inner join sizes using (split, segmentation, segment)
