{#
The back-test of policies, by the macros of decision.sql. `var('policy_rules')` has each policy that has rules or a
limit. The others need only a cut-off, so their totals come from counts by pd.
#}

{% macro has_rules(policy='policy') -%}
    {%- set names = var('policy_rules', {}) -%}
    {% if names %}{{ policy }} in ({% for name in names %}{{ quote_literal(name) }}{{ ', ' if not loop.last }}{% endfor %}){% else %}false{% endif %}
{%- endmacro %}

{# One row per policy with rules and row of `input`. What does not read the pd is evaluated once, for every model. #}
{% macro evaluate_policy_inputs(input, scores) -%}
    {%- for policy in var('policy_rules', {}).values() %}
    select
        {{ loop.index }} as _cutline_policy,
        _cutline_row,
        {%- for column in var('policy_columns') %}
        {{ column }},
        {%- endfor %}
        {{ find_rule_step(policy, [false]) }} as _cutline_step,
        {{ guard_expression(policy.limit) if policy.limit and not policy.limit.reads_pd else 'cast(null as double)' }} as _cutline_limit,
        {{ var('amount') }} as _cutline_amount
    from (
        select loan.*, {{ '_cutline_model_score' if policy.score_model else 'cast(null as double)' }} as _cutline_score
        from {{ input }} as loan
        {%- if policy.score_model %}
        inner join (
            select row_id as _cutline_scored_row, case when has_own_scale then score else pd end as _cutline_model_score
            from {{ scores }} as scores
            inner join {{ source('raw', 'models') }} as models using (position)
            where model = {{ quote_literal(policy.score_model) }}
        ) as scored on _cutline_row = _cutline_scored_row
        {%- endif %}
    ) as loan
    {{ 'union all' if not loop.last }}
    {%- else %}
    select 0 as _cutline_policy where false
    {%- endfor %}
{%- endmacro %}

{# `accounts`, which has row_id and pd, with the rule_step, credit_limit and amount_asked of the policy `name`. #}
{% macro apply_rules(accounts, name, inputs=none) -%}
    {%- set policy = var('policy_rules')[name] -%}
    select
        judged.*,
        least(loan._cutline_step, {{ find_rule_step(policy, [true]) }}) as rule_step,
        {{ guard_expression(policy.limit) if policy.limit and policy.limit.reads_pd else 'loan._cutline_limit' }} as credit_limit,
        loan._cutline_amount as amount_asked
    from (
        select *, pd as _cutline_row_pd, {{ assign_grade('pd', var('grades', [])) }} as _cutline_grade
        from {{ accounts }} as accounts
    ) as judged
    inner join {{ inputs or ref('int_policy_inputs') }} as loan on judged.row_id = loan._cutline_row
    where loan._cutline_policy = {{ (var('policy_rules') | list).index(name) + 1 }}
{%- endmacro %}

{#
`accounts`, which has model, row_id, pd and breaks_even, under the policy `name`, or if that is none, under each policy
that has no rules. It adds policy, cutoff, cutoff_accepts, is_accepted and lent_share. Given the flags' `severity`, it
also adds step, decision and decided_by. With `by_position`, which is faster, `accounts` has the model's position in
place of its name, and may have hidden models.
#}
{% macro apply_policy(accounts, name, severity=none, inputs=none, by_position=false) -%}
    {%- set policy = var('policy_rules', {}).get(name) or {'rules': [], 'limit': none} -%}
    {%- set decided -%}
    select
        compared.*,
        {%- if severity %}
        {{ find_step(policy, 'rule_step' if policy.rules else 0, severity, 'cutoff_accepts', 'credit_limit', 'amount_asked') }} as step,
        {%- endif %}
        {{ is_lent(policy, 'rule_step', 'cutoff_accepts', 'credit_limit') }} as is_accepted,
        {{ get_lent_share('credit_limit', 'amount_asked') if policy.limit else '1e0' }} as lent_share
    from (
        select ruled.*, policy, cutoff, {{ policy_accepts() }} as cutoff_accepts
        from {{ '(' ~ apply_rules(accounts, name, inputs) ~ ')' if policy.rules or policy.limit else accounts }} as ruled
        {%- if by_position %}
        inner join {{ source('raw', 'models') }} as models on ruled.position = models.position
        {%- endif %}
        inner join {{ ref('int_cutoffs') }} as cutoffs on {{ 'models' if by_position else 'ruled' }}.model = cutoffs.model
        where {{ 'not ' ~ has_rules() if name is none else 'policy = ' ~ quote_literal(name) }}
            {#- Only a run by an earlier release has the hidden models' scores among the others. #}
            {{ '' if by_position or var('path_positions', none) is not none else 'and cutoffs.' ~ is_visible_model() }}
    ) as compared
    {%- endset -%}
    {%- if severity -%}
    select
        stepped.*,
        {{ describe_step(policy, 'step', 'decision') }} as decision,
        {{ describe_step(policy, 'step', 'decided_by') }} as decided_by
    from ({{ decided }}) as stepped
    {%- else -%}
    {{ decided }}
    {%- endif -%}
{%- endmacro %}

{#
One row per model's position and account with an outcome, with its terms of `outcome_sums`, and with `has_flags`, their
severity. The hidden models are there only if `name` is the chosen policy.
#}
{% macro list_account_terms(name, has_flags=false) -%}
    (
        select scores.position, split, scores.row_id, pd, breaks_even, {{ 'severity' if has_flags else '0' }} as severity, {{ outcome_sums('') }}
        from {{ ref('stg_scores') }} as scores
        {%- if has_flags %}
        left join (
            select position, row_id, severity
            from {{ ref('int_flags') }} as flags
            inner join {{ source('raw', 'models') }} as models using (model)
        ) as flags on scores.position = flags.position and scores.row_id = flags.row_id
        {%- endif %}
        {%- for position in var('path_positions', []) if name == var('policy') %}
        {%- set pd = '(units_' ~ position ~ ' / ' ~ var('path_scale') ~ 'e0)' %}
        union all
        select
            {{ position }},
            case when is_train then 'train' else {{ quote_literal(var('comparison_split')) }} end,
            row_id, {{ pd }}, {{ breaks_even(pd) }}, 0, bads, goods, earned, lost
        from {{ ref('int_path_accounts') }}
        {%- endfor %}
    )
{%- endmacro %}

{#
The sums of `policy_totals`, by `keys` and by all that a decision rests on, over accounts to which `apply_policy` was
applied. Their step is then found once for each group, and not for each account.
#}
{% macro sum_decided(policy, decided, keys) -%}
    {%- set limit_keys = ', sign(credit_limit), amount_asked is null' if policy.limit else '' -%}
    select
        grouped.*,
        {{ find_step(policy, 'rule_step', 'severity', 'cutoff_accepts', 'credit_limit', 'amount_asked') }} as step,
        {{ is_lent(policy, 'rule_step', 'cutoff_accepts', 'credit_limit') }} as is_accepted
    from (
        select
            {{ keys }},
            rule_step,
            severity,
            cutoff_accepts,
            {%- if policy.limit %}
            max(credit_limit) as credit_limit,
            max(amount_asked) as amount_asked,
            {%- endif %}
            sum(bads) as bads,
            sum(goods) as goods,
            sum(earned * lent_share) as earned,
            sum(lost * lent_share) as lost,
            sum(earned - lost) as unlimited_profit
        from ({{ decided }}) as decided
        group by {{ keys }}, rule_step, severity, cutoff_accepts{{ limit_keys }}
    ) as grouped
{%- endmacro %}

{% macro decided_columns() -%}
    split, is_accepted, cutoff, bads, goods, earned, lost, unlimited_profit
{%- endmacro %}
