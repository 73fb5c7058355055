{# One row per visible model and row of `input` that has a flag. A stored score always has a pd. #}
{% macro evaluate_flags(input) -%}
{% set gain = 'try(cast(' ~ var('gain') ~ ' as double))' %}
{% set loss = 'try(cast(' ~ var('loss') ~ ' as double))' %}

{% for model, inputs in var('model_inputs').items() %}
{%- set flags = [] -%}
{%- do collect_flags(flags, inputs, none, '_cutline_gain', '_cutline_loss') %}
select
    {{ quote_literal(model) }} as model,
    _cutline_row as row_id,
    _cutline_severity as severity,
    {{ flag_labels(flags, '_cutline_severity') }} as flags
from (
    select *, {{ flag_severity(flags) }} as _cutline_severity
    from (select *, {{ gain }} as _cutline_gain, {{ loss }} as _cutline_loss from {{ input }} as loan) as loan
) as loan
where _cutline_severity > 0
{{ 'union all' if not loop.last }}
{% endfor %}
{%- endmacro %}
