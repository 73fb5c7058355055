-- One row per declined applicant that `where` keeps, or with `sample_size`, per applicant of a seeded sample.
select
    loan._cutline_row,
    {{ weight }} as _cutline_weight
    {%- for name in columns %},
    loan.{{ name | identifier }}
    {%- endfor %}
from raw.declines as loan
where {{ where }}
{%- if sample_size %}
order by md5(cast(loan._cutline_row as varchar))
limit {{ sample_size }}
{%- endif %}
