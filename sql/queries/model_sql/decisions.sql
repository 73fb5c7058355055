{#- The exported query. One row per application, or with `check`, per made-up applicant whose result differs. -#}
with {{ check.sources ~ ',\n\n' if check }}{{ read }}
{%- for name, select in ctes.items() %},

{{ name }} as (
    {{ select | indent(4) }}
    {{ sql.optimizer_fence }}
)
{%- endfor %}
{%- set result %}
select
    {%- for name in key_names %}
    _cutline_key_{{ loop.index }} as {{ dialect.quote_name(name) }},
    {%- endfor %}
    {%- for name in results %}
    {{ ('_cutline_total as ' if kind == 'scorecard' else 'pd as ') if name == 'score' }}{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from cutline_explained
{%- endset %}
{%- if check %},

cutline_actual as ({{ result | indent(4) }}
)

{{ check.comparison }}
{%- else %}
{{ result }}
{%- endif %}
