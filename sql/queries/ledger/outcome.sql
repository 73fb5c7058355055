{#- `is_bad` under `bad_when`, over a row of ledger/loans. A young loan is unknown even if it is already late. -#}
case when {{ table }}.age >= {{ within_months }} then coalesce({{ table }}.arrears_month_on_book <= {{ within_months }}, false) end
