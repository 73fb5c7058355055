{#- One row per application of `relation`, which has the parsed columns and `_cutline_row_pd`, and also `_cutline_score`
    and `_cutline_grade` if `policy` reads them. `keys` are passed through, and `carried` adds columns by name. -#}
{%- set flags = [] -%}
{%- do macros.collect_flags(flags, inputs, '_cutline_row_pd', '_cutline_gain', '_cutline_loss') -%}
{%- set passed = (keys + carried | list) | join(', ') -%}
{%- set share = macros.get_lent_share('credit_limit', 'amount_asked') -%}
with cutline_priced as (
    select loan.*, {{ gain }} as _cutline_gain, {{ loss }} as _cutline_loss
    from {{ relation }} as loan
),

cutline_checked as (
    select loan.*, {{ macros.flag_severity(flags) }} as _cutline_severity
    from cutline_priced as loan
),

cutline_flagged as (
    select
        {{ keys | join(', ') }},
        {%- for name, value in carried.items() %}
        {{ value }} as {{ name }},
        {%- endfor %}
        {%- if policy.rules %}
        {{ macros.find_rule_step(policy) }} as rule_step,
        {%- endif %}
        {%- if policy.limit %}
        {{ macros.guard_expression(policy.limit) }} as credit_limit,
        {{ policy.amount }} as amount_asked,
        {%- endif %}
        _cutline_row_pd as pd,
        _cutline_gain as gain,
        _cutline_loss as loss,
        _cutline_severity as severity,
        {{ macros.flag_labels(flags, '_cutline_severity') }} as flags
    from cutline_checked as loan
),

cutline_stepped as (
    select
        cutline_flagged.*,
        {{ macros.find_step(policy, 'rule_step' if policy.rules else 0, 'severity', '(' ~ accepts ~ '\n)', 'credit_limit', 'amount_asked') }} as step
    from cutline_flagged
)

{%- set decision = macros.describe_step(policy, 'step', 'decision') %}
{%- set scaled = ' * ' ~ share if policy.limit else '' %}

select
    {{ passed }},
    pd,
    gain{{ scaled }} as gain,
    loss{{ scaled }} as loss,
    step,
    {{ decision }} as decision,
    {%- if has_decided_by %}
    {{ macros.describe_step(policy, 'step', 'decided_by') }} as decided_by,
    {%- endif %}
    {%- if grades %}
    {{ macros.assign_grade('pd', grades) }} as grade,
    {%- endif %}
    {%- if policy.limit %}
    {{ macros.get_amount_lent(decision, 'credit_limit', 'amount_asked') }} as amount_lent,
    {%- endif %}
    ({{ expected_profit }}
    ){{ scaled }} as expected_profit,
    flags
from cutline_stepped
