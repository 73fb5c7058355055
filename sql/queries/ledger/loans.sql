-- One row per loan that has rows in the ledger: when it opened, and when it first reached the arrears.
-- `origin` is the ledger's number for month on book 0, and `vintage` that month in the calendar.
with spans as (
    select
        row_id,
        min({{ macros.first_month('late_0', block_months) }}) as first_month,
        max({{ macros.last_month('late_0', block_months) }}) as last_month,
        {%- if scale == 'date' %}
        coalesce(any_value(date_month), first_month) as origin,
        origin as vintage
        {%- elif scale == 'month_on_book' %}
        0 as origin,
        any_value(date_month) as vintage
        {%- else %}
        first_month as origin,
        origin as vintage
        {%- endif %}
    from {{ blocks }}
    group by row_id
),

-- Arrears before a loan opened belong to another agreement.
{%- set skipped = 'least(greatest(origin - block * ' ~ block_months ~ ', 0), ' ~ block_months ~ ')' %}
{%- set late = '(late_' ~ days_past_due ~ ' >> ' ~ skipped ~ ' << ' ~ skipped ~ ')' %}
arrears as (
    select row_id, min({{ macros.first_month(late, block_months) }} - origin) as arrears_month
    from {{ blocks }} as blocks
    inner join spans using (row_id)
    where late_{{ days_past_due }} <> 0
    group by row_id
)

select
    row_id,
    {{ macros.to_calendar('vintage', scale != 'number') }} as vintage,
    -- The month on book that the loan has reached by the end of the ledger, whether or not it has a row there.
    cast({{ 'max(vintage + last_month) over ()' if scale == 'month_on_book' else last_month }} - spans.vintage as integer) as age,
    cast(first_month - origin as integer) as first_month_on_book,
    cast(last_month - origin as integer) as last_month_on_book,
    cast(arrears_month as integer) as arrears_month_on_book
from spans
left join arrears using (row_id)
where spans.vintage is not null
