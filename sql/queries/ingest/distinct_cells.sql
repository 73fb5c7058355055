-- The distinct combinations of the staged columns other than the key, and a copy of them for the parser.
create table cutline_read.cells as
select row_number() over (order by {{ cells | join(', ') }}) as {{ row_column }}, *
from (select distinct {{ cells | join(', ') }} from cutline_read.raw_rows)
order by 1;

copy (
    select {% for cell in cells %}{{ cell }} as {{ names[loop.index0] | identifier }}, {% endfor %}
    from cutline_read.cells
    order by {{ row_column }}
) to {{ path | literal }} (format parquet)
