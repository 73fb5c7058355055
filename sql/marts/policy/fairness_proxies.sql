select
    model,
    attribute,
    predictor,
    row_number() over (partition by model, attribute order by association desc, predictor) as proxy_rank,
    association
{%- if var('protected_groups', {}) %}
from {{ source('raw', 'proxies') }} as proxies
{%- else %}
from (select '' as attribute, '' as predictor, 0e0 as association where false) as proxies
{%- endif %}
inner join {{ source('raw', 'model_predictors') }} as used using (predictor)
where {{ is_visible_model() }}
order by model, attribute, proxy_rank
