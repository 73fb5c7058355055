-- One row per batch. Only accepted applications become loans, and a `known` loan is one with an outcome.
{% set is_loan = "decision = 'accept'" %}
{% set is_known = "decision = 'accept' and is_bad is not null" %}

select
    batch_number,
    min(application_date) as applied_on,
    count(*) as applications,
    count(case when decision = 'refer' then 1 end) as referrals,
    count(case when {{ is_loan }} then 1 end) as loans,
    sum(case when {{ is_loan }} then pd end) as forecast_bads,
    sum(case when {{ is_loan }} then expected_profit else 0 end) as forecast_profit,
    count(case when {{ is_known }} then 1 end) as known_loans,
    sum(case when {{ is_known }} then pd end) as expected_bads,
    sum(case when {{ is_known }} then expected_profit end) as expected_profit,
    count(case when {{ is_known }} and is_bad then 1 end) as bads,
    sum(case when {{ is_known }} then coalesce(realised, {{ assumed_profit() }}) end) as profit
from {{ ref('int_applications') }}
group by batch_number
