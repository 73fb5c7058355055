-- One row per row of the Arrow block `parsed`: the derived columns in `steps`, each of which can read the earlier ones.
with step_0 as (
    from parsed
)
{%- for derived, column in steps %},

step_{{ loop.index }} as (
    select *, {{ macros.derive_value(derived.sql, column.type) }} as {{ column.name | identifier }}
    from step_{{ loop.index0 }} as loan
)
{%- endfor %}

select {% for _, column in steps %}{{ column.name | identifier }}, {% endfor %}
from step_{{ steps | length }}
