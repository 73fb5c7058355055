with totals as (
    select
        model,
        split,
        sum(accounts * mean_pd) / sum(accounts) as mean_pd,
        sum(bads) / sum(accounts) as bad_rate,
        sum(accounts * abs(bad_rate - mean_pd)) / sum(accounts) as mean_absolute_gap,
        sum(squared_error) / sum(accounts) as brier_score,
        sum({{ ratio('effective_loans * power(bad_rate - mean_pd, 2)', 'mean_pd * (1 - mean_pd)') }}) as hosmer_lemeshow,
        -- Fitting spends two degrees of freedom on train, and none elsewhere.
        greatest(count(*) - case when split = 'train' then 2 else 0 end, 0) as df
    from {{ ref('int_calibration') }}
    group by model, split
),

tests as (
    select model, split, {{ chi_square_tail('hosmer_lemeshow', 'df') }} as hosmer_lemeshow_p_value
    from totals
    cross join {{ source('raw', 'quadrature') }} as quadrature
    group by model, split
)

select model, split, mean_pd, bad_rate, mean_absolute_gap, brier_score, hosmer_lemeshow, df, hosmer_lemeshow_p_value
from totals
inner join tests using (model, split)
order by model, split
