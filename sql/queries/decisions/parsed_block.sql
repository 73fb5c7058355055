-- One row per application of the Arrow block `applications`. An error in one row's expression gives NULL.
with evaluated as (
    select
        *,
        {%- if promotion.grades %}
        {{ macros.assign_grade('_cutline_row_pd', promotion.grades) }} as _cutline_grade,
        {%- endif %}
        try(cast({{ promotion.gain.sql }} as double)) as _cutline_raw_gain,
        try(cast({{ promotion.loss.sql }} as double)) as _cutline_raw_loss
        {%- for column, condition in population.items() %},
        not coalesce(try(cast({{ condition.sql }} as boolean)), false) as {{ column }}
        {%- endfor %}
    from applications as loan
)

select
    *,
    case when isfinite(_cutline_raw_gain) then _cutline_raw_gain end as _cutline_finite_gain,
    case when isfinite(_cutline_raw_loss) then _cutline_raw_loss end as _cutline_finite_loss
from evaluated
