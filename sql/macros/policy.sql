{% macro expected_profit(pd='pd', gain='gain', loss='loss') -%}
    ((1 - {{ pd }}) * {{ gain }} - {{ pd }} * {{ loss }})
{%- endmacro %}

{# An account exactly at break-even is accepted, whichever way the last binary digit falls. #}
{% macro breaks_even(pd='pd', gain='gain', loss='loss') -%}
    ({{ expected_profit(pd, gain, loss) }} >= -1e-12 * (abs({{ gain }}) + abs({{ loss }})))
{%- endmacro %}

{# Whether a policy's cut-off accepts an account. NULL if the policy has no cut-off. #}
{% macro policy_accepts(is_break_even='breaks_even', rule='rule', cutoff='cutoff') -%}
    ({{ rule }} = 'break_even' and {{ is_break_even }} or {{ rule }} <> 'break_even' and pd <= {{ cutoff }})
{%- endmacro %}

{# What `gain` and `loss` say that a loan with its outcome earns. NULL if the outcome is unknown. #}
{% macro assumed_profit() -%}
    case when is_bad then -loss when not is_bad then gain end
{%- endmacro %}

{# What a past loan earned: its cash, if the project sets `realised`. NULL if its outcome is unknown. #}
{% macro realised_profit() -%}
    {{ 'realised' if var('realised', none) else assumed_profit() }}
{%- endmacro %}

{# What a past loan earned if it is good, and lost if it is bad. Decisions read `gain` and `loss` instead. #}
{% macro realised_gain() -%} {{ 'realised' if var('realised', none) else 'gain' }} {%- endmacro %}
{% macro realised_loss() -%} {{ '(0 - realised)' if var('realised', none) else 'loss' }} {%- endmacro %}
