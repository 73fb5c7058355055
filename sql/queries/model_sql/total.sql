{#- One row per row of `relation`, with a model's sum of `terms`, which may read the columns in `features`. -#}
{%- set operands = [intercept] + terms -%}
with {% if features %}cutline_features as (
    select
        loan.*
        {%- for name, term in features.items() %},
        cast({{ term }} as double) as {{ name }}
        {%- endfor %}
    from {{ relation }} as loan
),

{% endif %}cutline_summed as (
    select loan.*, cast({{ macros.join_nested(operands, '+') }} as double) as _cutline_total
    from {{ 'cutline_features' if features else relation }} as loan
)

{# Beyond log-odds of 40 a pd rounds to 0 or 1, and much further out PostgreSQL's exp() fails. -#}
select
    loan.*,
    floor(1e{{ decimals }} / (1 + exp(-least(greatest({{ log_odds }}, -40), 40))) + 0.5e0) / 1e{{ decimals }} as _cutline_row_pd
from cutline_summed as loan
