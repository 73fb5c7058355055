with scales as (
    select model, split, decile, min(score) as min_score, max(score) as max_score
    from {{ ref('int_deciles') }} as deciles
    inner join (select model, split, pd, score from {{ ref('int_pd_counts') }} where score is not null) as scored
        using (model, split)
    where pd between min_pd and max_pd
    group by model, split, decile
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
    case when has_own_scale then min_score else min_pd end as min_score,
    case when has_own_scale then max_score else max_pd end as max_score
from {{ ref('int_deciles') }} as deciles
inner join {{ ref('int_models') }} as models using (model)
left join scales using (model, split, decile)
where not is_hidden
order by model, split, decile
