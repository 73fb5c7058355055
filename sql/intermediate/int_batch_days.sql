-- One row per batch and day of application: the bads that its accepted loans are expected to have in their lifetime.
select batch_number, application_date as applied_on, sum(case when decision = 'accept' then pd else 0 end) as forecast_bads
from {{ ref('int_applications') }}
group by batch_number, application_date
