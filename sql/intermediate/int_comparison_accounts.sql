-- One row per visible model and account of the comparison split.
select
    model,
    split,
    row_id,
    is_bad,
    weight,
    is_accepted,
    profit_if_accepted,
    decided.profit,
    -- DeLong's placement: the share of the other class that this account outranks, as it should.
    case
        when is_bad then {{ ratio('accepted_goods - goods / 2', 'all_goods') }}
        else 1 - {{ ratio('accepted_bads - bads / 2', 'all_bads') }}
    end as placement
from {{ ref('int_policy_decisions') }} as decided
inner join {{ ref('int_curve') }} as curve using (model, split, pd)
where split = {{ quote_literal(var('comparison_split')) }}
