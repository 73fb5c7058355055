{{ config(materialized='view') }}

with notices as (
    select severity, topic, message, code, model, column_names, cell_values from {{ source('raw', 'notices') }}
    union all
    select severity, topic, message, code, model, null, null from {{ ref('int_notices') }}
    union all
    select severity, topic, message, code, null, null, null from {{ ref('int_policy_notices') }}
    union all
    select severity, topic, message, code, model, null, cell_values from {{ ref('int_fairness_notices') }}
)

select severity, topic, message, code, model, column_names, cell_values
from notices
order by severity desc, case code when 'leak_suspected' then 1 when 'no_uplift' then 2 else 3 end, topic, message
