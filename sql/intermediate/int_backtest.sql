-- One row per visible model, policy and account. `int_policy_totals` has the same totals.
{{ config(materialized='view') }}

{% set accounts %}
(
    select
        models.model,
        accounts.*,
        scores.pd,
        case when models.has_own_scale then scores.score else scores.pd end as score,
        {{ breaks_even() }} as breaks_even,
        flags.flags,
        flags.severity
    from {{ source('raw', 'scores') }} as scores
    inner join {{ source('raw', 'models') }} as models on scores.position = models.position
    inner join {{ ref('stg_accounts') }} as accounts on scores.row_id = accounts.row_id
    left join {{ ref('int_flags') }} as flags on models.model = flags.model and scores.row_id = flags.row_id
    where not models.is_hidden
)
{% endset %}

{% for name in [none] + var('policy_rules', {}) | list %}
select
    model,
    policy,
    row_id,
    split,
    is_bad,
    weight,
    gain * lent_share as gain,
    loss * lent_share as loss,
    pd,
    score,
    {{ assign_grade('pd', var('grades', [])) }} as grade,
    is_accepted,
    flags,
    decision,
    decided_by,
    {{ get_amount_lent('decision', 'credit_limit', 'amount') if name and var('policy_rules')[name].limit else 'cast(null as double)' }}
        as amount_lent,
    cast(is_accepted as int) * lent_share * {{ realised_profit() }} + 0 as profit  -- adding 0 turns -0.0 into 0
from ({{ apply_policy(accounts, name, 'severity') }}) as decided
{{ 'union all' if not loop.last }}
{% endfor %}
