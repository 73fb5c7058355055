{#- One row per row of `cutline_decided`, with the reasons that decisions/reasons.py gives. `reasons` have the text, the
    SQL for the effect, and the mean effect over accepted accounts. `fixed` has the text for each `decided_by`.
    Each effect is lowered by a negligible step, so that a tie goes to the first and no two are equal. -#}
{%- macro find_largest(values) -%}
    greatest(0e0{% for group in values | batch(40) %}, greatest(0e0, {{ group | join(', ') }}){% endfor %})
{%- endmacro -%}
{%- set names = [] -%}
{%- for _ in reasons %}{% do names.append('_cutline_reason_' ~ loop.index) %}{% endfor -%}
with cutline_effects as (
    select
        {{ passed | join(', ') }}
        {%- for reason in reasons %},
        case when decision = 'reject' and decided_by = 'cutoff' then {{ reason.effect }} - {{ loop.index }}e-13 else 0e0 end
            as {{ names[loop.index0] }}
        {%- endfor %}
    from cutline_decided as loan
),

cutline_compared as (
    select loan.*, case when {{ find_largest(names) }} > {{ min_effect }} then 0e0 else 1e0 end as _cutline_is_typical
    from cutline_effects as loan
),

{% set rebased = [] -%}
cutline_rank_1 as (
    select
        {{ passed | join(', ') }},
        {%- for reason in reasons %}
        {%- do rebased.append('loan.' ~ names[loop.index0] ~ ' - _cutline_is_typical * (' ~ reason.accepted_effect | double ~ ')') %}
        {{ rebased[-1] }} as {{ names[loop.index0] }},
        {%- endfor %}
        {{ find_largest(rebased) }} as _cutline_largest_1
    from cutline_compared as loan
)
{%- for rank in range(2, rank_count + 1) %},
{%- set smaller = [] %}
{%- for name in names %}
{%- do smaller.append('case when ' ~ name ~ ' < _cutline_largest_' ~ (rank - 1) ~ ' then ' ~ name ~ ' else 0e0 end') %}
{%- endfor %}

cutline_rank_{{ rank }} as (
    select loan.*, {{ find_largest(smaller) }} as _cutline_largest_{{ rank }}
    from cutline_rank_{{ rank - 1 }} as loan
)
{%- endfor %}

select
    {{ passed | join(', ') }},
    case
        when decision <> 'reject' then null
        {%- for name, text in fixed.items() %}
        when decided_by = {{ name | literal }} then {{ text | literal }}
        {%- endfor %}
        else
        {%- for rank in range(1, rank_count + 1) %}
        {{ '||' if not loop.first }} case
            when _cutline_largest_{{ rank }} <= {{ min_effect }} then {{ (wording.cutoff if loop.first else '') | literal }}
            {%- for reason in reasons %}
            when _cutline_largest_{{ rank }} = {{ names[loop.index0] }}
                then {{ ((wording.separator if rank > 1 else '') ~ reason.text) | literal }}
            {%- endfor %}
        end
        {%- endfor %}
    end as reasons
from cutline_rank_{{ rank_count }} as loan
