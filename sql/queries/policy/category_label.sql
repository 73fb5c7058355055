{#- A category if it is among `literals`, and otherwise (other). -#}
case
    {%- if literals %}
    when {{ column }} in ({{ literals | join(', ') }}) then {{ column }}
    {%- endif %}
    when {{ column }} is not null then '(other)'
end
