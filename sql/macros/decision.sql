{#
The decision. The back-test, `cutline score`, `Warehouse.decide` and the exported SQL all render this file, so it
calls no other macro, and a project cannot replace its macros.

`inputs` describes what a model saw in training, in SQL over the alias `loan`. dataset/flag_inputs.py builds it.
  predictors: [{name, column, has_missing, categories or else the number's fields below}]
  unreadable: {column name: the condition that its cell failed to parse}
  failures: {a condition of `where`: the condition that an application fails it}
  declined_kinds: {its text: a condition whose applicants were almost always declined}
  refers_out_of_range: false only for a promotion of format 1
A number has min_value and max_value; `codes` and `unfilled`, the conditions that it is a special code or in a bin
that training never filled; and, if its column has letter codes, code_column and the letters that training had.

`policy` has the rules and the limit, in SQL over `loan`, `_cutline_row_pd`, `_cutline_score` and `_cutline_grade`.
dataset/policy_rules.py builds it.
  rules: [{name, action, condition}]
  limit: an expression, or none
  amount: with a limit, SQL for the amount asked
An expression has `sql`, `markers`, the conditions that one of its cells failed to parse, and `reads_pd`.
#}

{# Append each flag to `flags` as [label, condition, is_referral]. Pass `pd` as none where it cannot be NULL. #}
{% macro collect_flags(flags, inputs, pd, gain, loss) -%}
    {%- set is_empty = {} -%}
    {%- for predictor in inputs.predictors -%}
        {%- set marker = inputs.unreadable.get(predictor.name) -%}
        {%- set tests = [predictor.column ~ ' is null', marker and 'not ' ~ marker] -%}
        {%- do tests.append(predictor.code_column and predictor.code_column ~ ' is null') -%}
        {%- do is_empty.update({predictor.name: tests | select | join(' and ')}) -%}
    {%- endfor -%}
    {%- do flags.append(['all predictors are empty', join_nested(is_empty.values(), 'and'), true]) -%}

    {%- for name, marker in inputs.unreadable.items() -%}
        {%- do flags.append([name ~ ' is unreadable', marker, true]) -%}
    {%- endfor -%}

    {%- for predictor in inputs.predictors -%}
        {%- set name, column = predictor.name, predictor.column -%}
        {%- if not predictor.has_missing -%}
            {%- do flags.append([name ~ ' is missing', is_empty[name], true]) -%}
        {%- endif -%}
        {%- if predictor.categories is not none -%}
            {%- do flags.append([name ~ ' is unseen', is_not_among(column, predictor.categories), true]) -%}
        {%- else -%}
            {%- set unseen = predictor.unfilled | list -%}
            {%- do unseen.extend([is_not_among(predictor.code_column, predictor.letters)] if predictor.code_column else []) -%}
            {%- if unseen -%}
                {%- do flags.append([name ~ ' is unseen', '(' ~ unseen | join(' or ') ~ ')', true]) -%}
            {%- endif -%}
            {%- set test = column ~ ' not between ' ~ predictor.min_value ~ ' and ' ~ predictor.max_value -%}
            {%- set is_ordinary = ' and not (' ~ predictor.codes | join(' or ') ~ ')' if predictor.codes else '' -%}
            {%- do flags.append([name ~ ' is out of range', test ~ is_ordinary, inputs.refers_out_of_range]) -%}
        {%- endif -%}
    {%- endfor -%}

    {%- for text, condition in inputs.failures.items() -%}
        {%- do flags.append(['fails ' ~ text, condition, true]) -%}
    {%- endfor -%}

    {%- for text, condition in inputs.get('declined_kinds', {}).items() -%}
        {%- do flags.append(['usually declined: ' ~ text, condition, true]) -%}
    {%- endfor -%}

    {#- Larger amounts would overflow a sum. With neither above 0, break-even would favour the riskiest. -#}
    {%- set has_no_money -%}
        ({{ gain }} is null or {{ loss }} is null or not (abs({{ gain }}) < 1e300 and abs({{ loss }}) < 1e300 and ({{ gain }} > 0 or {{ loss }} > 0)))
    {%- endset -%}
    {%- do flags.append(['no gain or loss', has_no_money, true]) -%}
    {%- if pd -%}
        {%- do flags.append(['no pd', pd ~ ' is null', true]) -%}
    {%- endif -%}
{%- endmacro %}

{% macro is_not_among(column, literals) -%}
    {{ column }} {{ 'not in (' ~ literals | join(', ') ~ ')' if literals else 'is not null' }}
{%- endmacro %}

{# 2 if a flag refers the account, 1 if its flags only inform, and 0 if it has none. #}
{% macro flag_severity(flags) -%}
    case
    {%- for _, condition, is_referral in flags | sort(attribute='2', reverse=true) %}
        when {{ condition }} then {{ 2 if is_referral else 1 }}
    {%- endfor %}
        else 0
    end
{%- endmacro %}

{# The labels of the flags that apply, separated by semicolons. NULL if there are none. #}
{% macro flag_labels(flags, severity) -%}
    {%- set parts = [] -%}
    {%- for label, condition, _ in flags -%}
        {%- do parts.append('case when ' ~ condition ~ " then '; " ~ label | replace("'", "''") ~ "' else '' end") -%}
    {%- endfor -%}
    case when {{ severity }} > 0 then substring({{ join_nested(parts, '||') }}, 3) end
{%- endmacro %}

{% macro is_referred(severity) -%} {{ severity }} = 2 {%- endmacro %}

{# `grades` are [name, highest pd], from the safest. #}
{% macro assign_grade(pd, grades) -%}
    {%- if grades -%}
    case {% for name, max_pd in grades %}when {{ pd }} <= {{ max_pd }} then '{{ name | replace("'", "''") }}' {% endfor %}end
    {%- else -%}
    cast(null as varchar)
    {%- endif -%}
{%- endmacro %}

{# NULL if the expression reads a cell that failed to parse. #}
{% macro guard_expression(expression) -%}
    {%- if expression.markers -%}
    case when {{ expression.markers | join(' or ') }} then null else {{ expression.sql }} end
    {%- else -%}
    {{ expression.sql }}
    {%- endif -%}
{%- endmacro %}

{#
Append each step that can decide an account to `steps`, as {decided_by, decision}. They count from 1: each
rule has one for true and one for NULL, and then come the flags, the limit and the cut-off.
#}
{% macro collect_steps(steps, policy) -%}
    {%- for rule in policy.rules -%}
        {%- do steps.append({'decided_by': rule.name, 'decision': rule.action}) -%}
        {%- do steps.append({'decided_by': rule.name, 'decision': 'refer'}) -%}
    {%- endfor -%}
    {%- for name, decision in [('flags', 'refer'), ('cutoff', 'reject'), ('limit', 'reject'), ('limit', 'refer'), ('cutoff', 'accept')] -%}
        {%- do steps.append({'decided_by': name, 'decision': decision}) -%}
    {%- endfor -%}
{%- endmacro %}

{# The step of the first rule that is true or NULL, and else that of the flags. `reads_pd` selects some of the rules. #}
{% macro find_rule_step(policy, reads_pd=(true, false)) -%}
    case when false then 0
    {%- for rule in policy.rules %}{% if rule.condition.reads_pd in reads_pd %}
        {%- set condition = guard_expression(rule.condition) %}
        when coalesce({{ condition }}, true) then case when {{ condition }} then {{ 2 * loop.index - 1 }} else {{ 2 * loop.index }} end
    {%- endif %}{% endfor %}
        else {{ 2 * policy.rules | length + 1 }}
    end
{%- endmacro %}

{% macro is_rule_action(policy, rule_step, action) -%}
    {%- set steps = [] -%}
    {%- for rule in policy.rules -%}
        {%- do steps.extend([2 * loop.index - 1] if rule.action == action else []) -%}
    {%- endfor -%}
    {{ rule_step ~ ' in (' ~ steps | join(', ') ~ ')' if steps else 'false' }}
{%- endmacro %}

{# The step that decides an account. NULL if `cutoff_accepts` is, as for a policy with no cut-off. #}
{% macro find_step(policy, rule_step, severity, cutoff_accepts, limit, amount) -%}
    {%- set flags_step = 2 * policy.rules | length + 1 -%}
    {%- set is_forced = is_rule_action(policy, rule_step, 'accept') -%}
    case
        {%- if policy.rules %}
        when {{ rule_step }} < {{ flags_step }} and not {{ is_forced }} then {{ rule_step }}
        {%- endif %}
        when {{ is_referred(severity) }} and not {{ is_forced }} then {{ flags_step }}
        when {{ is_forced }} or {{ cutoff_accepts }} then case
            {%- if policy.limit %}
            when {{ limit }} <= 0 then {{ flags_step + 2 }}
            when {{ limit }} is null or {{ amount }} is null then {{ flags_step + 3 }}
            {%- endif %}
            when {{ is_forced }} then {{ rule_step }}
            else {{ flags_step + 4 }}
        end
        when not {{ cutoff_accepts }} then {{ flags_step + 1 }}
    end
{%- endmacro %}

{# The `decision` or the `decided_by` of a step. #}
{% macro describe_step(policy, step, field) -%}
    {%- set steps = [] -%}
    {%- do collect_steps(steps, policy) -%}
    case {{ step }}{% for item in steps %} when {{ loop.index }} then '{{ item[field] | replace("'", "''") }}'{% endfor %} end
{%- endmacro %}

{# Whether the money counts an account as a loan. It counts a referral as the cut-off would decide it. #}
{% macro is_lent(policy, rule_step, cutoff_accepts, limit) -%}
    (
        {{ cutoff_accepts }}
        {%- if policy.rules %}
        and not {{ is_rule_action(policy, rule_step, 'reject') }} or {{ is_rule_action(policy, rule_step, 'accept') }}
        {%- endif %}
    ){% if policy.limit %} and coalesce({{ limit }} > 0, true){% endif %}
{%- endmacro %}

{# The share of the amount that a limit leaves. A loan's money shrinks in proportion. #}
{% macro get_lent_share(limit, amount) -%}
    case when {{ limit }} > 0 and {{ limit }} < {{ amount }} then {{ limit }} / {{ amount }} else 1e0 end
{%- endmacro %}

{# What is lent, or may be lent after a referral. NULL if the limit or the amount is. #}
{% macro get_amount_lent(decision, limit, amount) -%}
    case
        when {{ decision }} = 'reject' or {{ limit }} <= 0 then 0e0
        when {{ limit }} < {{ amount }} then {{ limit }}
        when {{ limit }} is not null then {{ amount }}
    end
{%- endmacro %}

{# History stores `decided_by` only under a policy with rules or a limit. #}
{% macro decided_by(decision, stored='null') -%}
    coalesce({{ stored }}, case when {{ decision }} = 'refer' then 'flags' when {{ decision }} is not null then 'cutoff' end)
{%- endmacro %}

{# Operands in parenthesised groups, as a flat chain of thousands exceeds an engine's maximum expression depth. #}
{% macro join_nested(operands, operator) -%}
    {%- for group in operands | batch(40) -%}
        ({{ group | join(' ' ~ operator ~ ' ') }}){{ ' ' ~ operator ~ ' ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
