{# KS and AUC by `keys`, of all loans and of the accepted alone. `loans` has pd, is_bad, weight and is_accepted. #}
{% macro ranking_of_all_and_accepted(loans, keys) -%}
    {%- set curve_keys = keys ~ ', population' -%}
    with populations as (
        select {{ keys }}, 'all' as population, pd, is_bad, weight from {{ loans }}
        union all
        select {{ keys }}, 'accepted' as population, pd, is_bad, weight from {{ loans }} where is_accepted
    ),

    pd_counts as (
        select {{ curve_keys }}, pd, {{ sum_weight_where('is_bad') }} as bads, {{ sum_weight_where('not is_bad') }} as goods
        from populations
        where is_bad is not null and pd is not null
        group by {{ curve_keys }}, pd
    ),

    accumulated as ({{ accumulate_counts('pd_counts', curve_keys, profit=none) }}),

    rated as ({{ add_rates('accumulated', curve_keys) }}),

    ranks as ({{ rank_statistics('rated', curve_keys) }})

    select
        {{ keys }},
        max(case when population = 'all' then auc end) as auc,
        max(case when population = 'all' then ks end) as ks,
        max(case when population = 'accepted' then auc end) as accepted_auc,
        max(case when population = 'accepted' then ks end) as accepted_ks
    from ranks
    group by {{ keys }}
{%- endmacro %}

{# One bin's part of the population stability index. The floor keeps an empty bin finite. #}
{% macro psi_term(share, baseline_share) -%}
    {%- set current, baseline = 'greatest(' ~ share ~ ', 1e-4)', 'greatest(' ~ baseline_share ~ ', 1e-4)' -%}
    ({{ current }} - {{ baseline }}) * ln({{ current }} / {{ baseline }})
{%- endmacro %}

{% macro format_decimal(value, decimals) -%}
    cast(cast({{ value }} as decimal(18, {{ decimals }})) as varchar)
{%- endmacro %}

{# Whole months between two dates, plus the days as a fraction of a month. #}
{% macro months_between(first, last) -%}
    (date_diff('month', {{ first }}, {{ last }}) + (day({{ last }}) - day({{ first }})) / 30.4375e0)
{%- endmacro %}

{#
The Poisson deviance of a count. Its root is a z-score that holds for small counts too. An expectation of under half
a case is raised to that, as it rests on too few past cases to be told from 0.
#}
{% macro count_deviance(observed, expected) -%}
    {%- set mean = 'greatest(' ~ expected ~ ', least(' ~ observed ~ ', 0.5e0), 1e-9)' -%}
    2 * ({{ observed }} * ln(greatest({{ observed }}, 1e-9) / {{ mean }}) - {{ observed }} + {{ mean }})
{%- endmacro %}

{% macro is_significant_excess(observed, expected, standard_errors) -%}
    ({{ observed }} > {{ expected }} and {{ count_deviance(observed, expected) }} > {{ standard_errors ** 2 }})
{%- endmacro %}
