-- One row per visible model, policy and declined applicant, decided as an application would be.
{{ config(materialized='view') }}

{% if var('decline_weight', none) %}
{% set declines, scores = source('raw', 'declines'), source('raw', 'decline_scores') %}
with priced as (
    select
        _cutline_row as row_id,
        {{ var('decline_weight') }} as weight,
        try(cast({{ var('gain') }} as double)) as gain,
        try(cast({{ var('loss') }} as double)) as loss
    from {{ declines }} as loan
),

applicants as (
    select model, row_id, weight, gain, loss, pd, {{ breaks_even() }} as breaks_even, severity
    from {{ scores }} as scores
    inner join {{ source('raw', 'models') }} as models using (position)
    inner join priced using (row_id)
    left join ({{ evaluate_flags(declines) }}) as flags using (model, row_id)
),

policy_inputs as (
    {{ evaluate_policy_inputs(declines, scores) }}
)

{% for name in [none] + var('policy_rules', {}) | list %}
select model, policy, weight, pd, gain * lent_share as gain, loss * lent_share as loss, decision
from ({{ apply_policy('applicants', name, 'severity', 'policy_inputs') }}) as decided
{{ 'union all' if not loop.last }}
{% endfor %}
{% else %}
select '' as model, '' as policy, 0e0 as weight, 0e0 as pd, 0e0 as gain, 0e0 as loss, '' as decision where false
{% endif %}
