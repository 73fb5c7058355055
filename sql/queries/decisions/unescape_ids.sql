-- One row per row of the outcomes file. An id loses the quote that a CSV output put before a formula's first
-- character, unless an application has the id with that quote.
{%- set id = 'loan.' ~ id_column | identifier %}
with quoted_ids as (
    select distinct account_id
    from core.int_applications
    where substr(account_id, 1, 1) = ''''
)

select
    case
        when quoted_ids.account_id is null and regexp_matches({{ id }}, {{ ("^'" ~ formula_prefix) | literal }})
            then substr({{ id }}, 2)
        else {{ id }}
    end as {{ id_column | identifier }}
    {%- for name in columns if name != id_column %},
    loan.{{ name | identifier }}
    {%- endfor %}
from cutline_work.parsed_statuses as loan
left join quoted_ids on {{ id }} = quoted_ids.account_id
