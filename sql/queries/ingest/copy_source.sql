-- Creates `table` from the RawTables in `parts`, with their own column names and types.
create table {{ table }} as
{%- for part in parts %}
select {% for name in part.column_names %}c{{ loop.index0 }} as {{ name | identifier }}, {% endfor %}
from {{ part.relation }}
{{ 'union all by name' if not loop.last }}
{%- endfor %}
