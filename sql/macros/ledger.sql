{#
A ledger is stored as bit sets, so that no query sorts it. One row has 60 consecutive months of one account: month m is
bit m % 60 of block m // 60. `late_0` marks the months that have a row, and `late_N` those at least N days past due.
#}
{% macro months_per_block() -%} 60 {%- endmacro %}

{# The months of a block that are in one state, and those whose following month is. `later` is the next block. #}
{% macro months_in_state(low, high, table='ledger') -%}
    ({{ table }}.late_{{ low }}{% if high %} & ~{{ table }}.late_{{ high }}{% endif %})
{%- endmacro %}

{% macro months_before_state(low, high) -%}
    (({{ months_in_state(low, high) }} >> 1)
        | ((coalesce({{ months_in_state(low, high, 'later') }}, 0) & 1) << ({{ months_per_block() }} - 1)))
{%- endmacro %}
