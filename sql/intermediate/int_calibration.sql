-- One row per visible model, split and decile, with the number of unweighted loans that would say as much.
select
    deciles.*,
    {{ count_effective_loans('accounts', 'mean_pd') }} as effective_loans
from {{ ref('int_deciles') }} as deciles
inner join {{ ref('int_splits') }} as splits using (split)
where {{ is_visible_model() }}
