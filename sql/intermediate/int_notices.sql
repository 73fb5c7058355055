-- One row per notice that follows from the figures.
with headline as (
    select * from {{ ref('headline') }}
),

evidence as (
    select split, coalesce(bads / weight_per_bad, 0) as bad_count
    from headline
    inner join {{ ref('int_splits') }} as splits using (split)
)

select
    'warning' as severity,
    'no uplift' as topic,
    'no_uplift' as code,
    model,
    'Model ' || model || ' under policy ' || policy || ' earns no more than accepting everyone on ' || split
    || '. At these economics, it gives no reason to turn anyone down.' as message
from headline
where net_uplift_per_1000 <= 1e-8 and has_own_economics

union all

select
    'warning',
    'loss',
    'no_profit',
    model,
    'Even with model ' || model || ', the book makes no profit on ' || split || '. Check `gain` and `loss`.'
from headline
where profit_per_1000 <= 0 and has_own_economics

union all

select
    'note',
    'economics',
    'placeholder_economics',
    null,
    'A placeholder stands for ' || placeholders || ', so money is only an illustration. Set `gain` and `loss`, or `realised`.'
from headline
where placeholders is not null

union all

select
    'warning',
    'few bads',
    'few_bads',
    null,
    'The headline rests on only ' || cast(cast(round(bad_count) as bigint) as varchar)
    || ' bad loans in ' || split || ', so its interval is itself unreliable.'
from evidence
where bad_count < 19.5

union all

select
    'note',
    'few bads',
    'folds_suggested',
    null,
    'Validation has ' || cast(cast(round(bad_count) as bigint) as varchar) || ' bad loans, so the figures move with '
    || '`seed`. Set `folds: 5` to judge the models on every loan, out of fold.'
from evidence
where bad_count < 99.5 and split = 'validation' and {{ var('has_random_split', false) }}

union all

select
    case when unknown_loans >= 0.2 * loans then 'warning' else 'note' end,
    'unknown outcomes',
    'unknown_outcomes',
    null,
    cast(unknown_loans as varchar) || ' of ' || cast(loans as varchar) || ' loans in ' || split || ' ('
    || {{ format_percent('unknown_loans / loans') }} || ') have no known outcome, and are scored but not counted.'
    || case
        when unknown_loans >= 0.05 * loans
        then ' If they are unfinished, beware: young loans that have already ended are not typical.'
            || {{ "''" if var('has_dates', false) else "' Set `date` to have them left out.'" }}
        else ''
    end
from {{ ref('int_splits') }}
-- These notices already say which loans have no outcome, and why.
where unknown_loans > 0
    and not exists (select 1 from {{ source('raw', 'notices') }} where code in ('open_vintages', 'ledger_labels'))

union all

-- On a large book any gap is significant, so it must also be large enough to matter.
select
    'warning',
    'calibration',
    'poor_calibration',
    model,
    'Model ' || model || ' is poorly calibrated on ' || split || ': by decile, its pd misses the bad rate by '
    || replace({{ format_percent('mean_absolute_gap') }}, '%', ' percentage points')
    || ' on average, where the book has ' || {{ format_percent('fit.bad_rate') }}
    || ' bads. Break-even decisions and profit forecasts rest on the pd; see the calibration view.'
from headline
inner join {{ ref('calibration_summary') }} as fit using (model, split)
where hosmer_lemeshow_p_value < 0.01 and mean_absolute_gap > 0.1 * fit.bad_rate

{%- if var('realised', none) %}

union all

select
    'warning',
    'economics',
    'economics_mismatch',
    null,
    'On ' || split || ', `' || case when is_bad then 'loss` expects bads' else 'gain` expects goods' end || ' to make '
    || {{ format_decimal('100 * sum(expected) / sum(amount)', 1) }} || '% of their amount, but they made '
    || {{ format_decimal('100 * sum(realised) / sum(amount)', 1) }} || '%. Decisions rest on it: correct it, or remove it '
    || 'to have it fitted.'
from {{ ref('economics') }}
where split = 'train' and not is_fitted
group by split, is_bad
having sum(amount) > 0 and abs(sum(expected) - sum(realised)) > 0.2 * abs(sum(realised))
{%- endif %}
