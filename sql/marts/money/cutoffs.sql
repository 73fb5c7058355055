-- On a model's own scale, the cut-off is the policy's `score`, or else the riskiest accepted score in the book.
with riskiest as (
    select model, policy, max(pd) as cutoff
    from {{ ref('int_cutoffs') }} as cutoffs
    inner join {{ ref('int_pd_counts') }} as pd_counts using (model)
    where score is not null and pd <= cutoffs.cutoff
    group by model, policy
),

scored as (
    select model, policy, cutoff_score
    from riskiest
    inner join ({{ map_cutoff_scores('riskiest') }}) as scale using (model, cutoff)
)

select
    model,
    policy,
    cutoff,
    case
        {%- for name, (model, score) in var('score_cutoffs', {}).items() %}
        when policy = {{ quote_literal(name) }} and model = {{ quote_literal(model) }} then {{ score }}
        {%- endfor %}
        when has_own_scale then cutoff_score
        else cutoff
    end as cutoff_score,
    rule
from {{ ref('int_cutoffs') }} as cutoffs
inner join {{ ref('int_models') }} as models using (model)
left join scored using (model, policy)
where not is_hidden
order by model, policy
