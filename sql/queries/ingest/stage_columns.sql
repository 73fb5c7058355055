-- One row per row of the raw tables: a key and a few other columns, unparsed. Types that differ between files become text.
{%- for raw_table in raw_tables %}
select
    {%- for name in names %}
    {%- set raw = raw_table.get_column(name) %}
    {{ macros.cast_to_text(raw) if name in text_names else raw.sql }} as v{{ loop.index0 }},
    {%- endfor %}
from {{ raw_table.relation }}
{{ 'union all' if not loop.last else '' }}
{%- endfor %}
