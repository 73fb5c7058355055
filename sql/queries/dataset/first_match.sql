{#- The result of the first condition that holds, or else `default`. `results` maps conditions to SQL. -#}
{%- if results -%}
case {% for condition, result in results.items() %}when {{ condition }} then {{ result }} {% endfor %}else {{ default }} end
{%- else -%}
{{ default }}
{%- endif -%}
