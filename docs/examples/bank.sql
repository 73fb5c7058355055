-- Three tables of synthetic loans in SQLite, for the example in docs/sources.md.
create temporary table draws as
with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 6200)
select
    n,
    (n * n * 7919 + n * 104729) % 10007 / 10007.0 as u1,
    (n * n * 6733 + n * 15485863) % 10009 / 10009.0 as u2,
    (n * n * 3571 + n * 32452843) % 10037 / 10037.0 as u3,
    (n * n * 2749 + n * 49979687) % 10039 / 10039.0 as u4,
    (n * n * 9973 + n * 67867967) % 10061 / 10061.0 as u5
from numbers;

-- One row per application. The last 200, from January 2026, are still to be decided.
create table applications as
select
    'A' || (10000 + n) as application_id,
    500000 + n as customer_id,
    iif(n <= 6000, date('2024-01-01', (n / 9) || ' days'), date('2026-01-01', (n % 31) || ' days')) as applied_on,
    2000 + 500 * cast(30 * u1 as integer) as amount,
    iif(n % 100 = 0, 0, 25000 + 1000 * cast(60 * u2 as integer)) as income
from draws;

-- One row per customer with a credit file.
create table bureau as
select
    500000 + n as customer_id,
    date('2023-06-01', (-cast(7000 * u3 as integer)) || ' days') as first_credit_on,
    cast(8000 * u4 as integer) as card_balance,
    8000 + 1000 * (n % 3) as card_limit
from draws
where n % 150 <> 7;

-- One row per loan and quarter of its first year.
create table ledger as
select
    application_id,
    quarter,
    iif(u5 < 0.01 + 0.35 * u4 * u4 * (1 - u3) + 0.4 * amount / max(income, 25000) * u4, 30 * quarter, 0) as days_past_due
from draws
inner join applications on customer_id = 500000 + n
cross join (select 1 as quarter union select 2 union select 3 union select 4)
where n <= 6000;
