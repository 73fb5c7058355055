-- The headline split's loans, with their own outcomes, stand for the book. The declined are added at multiples of their odds.
-- A declined applicant who would be referred counts as declined again.
with stressed as (
    select *, odds_multiple * pd / (1 + (odds_multiple - 1) * pd) as stressed_pd
    from {{ ref('int_decline_decisions') }} as decided
    cross join (values (1), (2), (4), (8)) as multiples (odds_multiple)
),

declined as (
    select
        model,
        policy,
        odds_multiple,
        sum(weight) as declines,
        {{ sum_weight_where("decision = 'accept'") }} as accepted,
        {{ sum_weight_where("decision = 'refer'") }} as referred,
        sum(case when decision = 'accept' then weight * stressed_pd else 0 end) as bads,
        sum(case when decision = 'accept' then weight * {{ expected_profit('stressed_pd') }} else 0 end) as profit
    from stressed
    group by model, policy, odds_multiple
),

-- The weight of the whole book, whatever its outcomes, which stood beside all of the declined.
book as (
    select {{ 'sum(weight) as booked from ' ~ source('raw', 'book') if var('decline_weight', none) else '0e0 as booked' }}
),

loans as (
    select totals.*, booked, booked / accounts as scale
    from {{ ref('int_policy_totals') }} as totals
    cross join book
    where split = {{ quote_literal(var('headline_split')) }}
)

select
    model,
    policy,
    odds_multiple,
    booked + declines as applicants,
    (scale * (accepted_bads + accepted_goods) + accepted) / (booked + declines) as accept_rate,
    accepted as declined_accepted,
    referred as declined_referred,
    {{ ratio('scale * accepted_bads + bads', 'scale * (accepted_bads + accepted_goods) + accepted') }} as bad_rate,
    {{ per_1000('scale * (earned - lost) + profit', 'booked + declines') }} as profit_per_1000
from declined
inner join loans using (model, policy)
order by model, policy, odds_multiple
