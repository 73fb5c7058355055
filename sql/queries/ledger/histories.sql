-- One row per account and block of months, as sql/macros/ledger.sql describes. Ids are parsed after grouping.
{%- set sets %}
    {%- for days in [0] + thresholds %}, bit_or(late_{{ days }}) as late_{{ days }}{% endfor %}
{%- endset %}
with blocks as (
    select v0, block, count(*) as row_count{{ sets }}
    from {{ macros.join_codes(table.cells) }}
    group by v0, block
)

select {{ table.key_sql }} as account_id, block, cast(sum(row_count) as bigint) as row_count{{ sets }}
from blocks
group by account_id, block
