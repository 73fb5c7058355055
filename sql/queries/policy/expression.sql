{#- A rule's condition, or a limit or an amount. An error in one row gives NULL, as does a number that is not finite. -#}
{%- if type == 'boolean' -%}
try(cast({{ sql }} as boolean))
{%- else -%}
case when abs(try(cast({{ sql }} as double))) < 1e300 then try(cast({{ sql }} as double)) end
{%- endif -%}
