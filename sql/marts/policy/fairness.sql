-- Empty if the book has no protected column.
{% set keys = 'model, split, policy, attribute' %}

with rates as (
    select
        totals.*,
        accepted / accounts as accept_rate,
        -- The number of independent, unweighted loans that would say as much.
        accounts / {{ 'greatest(squared_weight / accounts, weight_per_good)' if var('has_borrowers', false) else '(squared_weight / accounts)' }}
            as loans,
        accounts / (splits.bads + splits.goods) as share
    from {{ ref('int_group_totals') }} as totals
    inner join (select split, bads, goods, weight_per_good from {{ ref('int_splits') }}) as splits using (split)
),

-- The reference is the most accepted group with 30 loans and 2% of the accounts, or else the largest group.
reference_groups as (
    select {{ keys }}, group_name as reference_group, accept_rate as reference_rate, loans as reference_loans
    from rates
    qualify 1 = row_number() over (
        partition by {{ keys }}
        order by
            group_name in ('(other)', '(missing)'),
            case when loans > 29.5 and share >= 0.02 then round(accept_rate, 9) else -1 end desc,
            accounts desc,
            group_name
    )
),

{% set pooled_rate = '((accept_rate * loans + reference_rate * reference_loans) / (loans + reference_loans))' %}
compared as (
    select
        rates.*,
        reference_group,
        {{ ratio('accept_rate', 'reference_rate') }} as impact_ratio,
        power(accept_rate - reference_rate, 2)
            / greatest({{ pooled_rate }} * (1 - {{ pooled_rate }}) * (1 / loans + 1 / reference_loans), 1e-18) as chi2
    from rates
    inner join reference_groups using ({{ keys }})
),

tested as (
    select
        {{ keys }},
        group_name,
        accounts,
        accept_rate,
        reference_group,
        impact_ratio,
        {{ chi_square_tail('chi2', 1) if var('protected_groups', {}) else 'cast(null as double)' }} as p_value,
        {{ ratio('accepted_bads', 'accepted') }} as bad_rate,
        expected_bads / accounts as mean_pd
    from compared
    cross join {{ source('raw', 'quadrature') }} as quadrature
    where accept_rate is not null
    group by {{ keys }}, group_name, accounts, accept_rate, reference_group, impact_ratio, accepted_bads, accepted, expected_bads
)

-- The reference was picked from all the groups, so the level of 5% is divided among all their pairs.
select
    tested.*,
    coalesce(impact_ratio < 0.8 and p_value * (power(count(*) over by_attribute, 2) - count(*) over by_attribute) / 2 < 0.05, false)
        as is_adverse
from tested
window by_attribute as (partition by {{ keys }})
order by {{ keys }}, group_name
