-- One row: the range of a numeric month column, and its number of distinct values.
{%- set month = 'loan.' ~ column | identifier %}
select min({{ month }}) as first_value, max({{ month }}) as last_value, count(distinct {{ month }}) as value_count
from cutline_read.parsed as loan
