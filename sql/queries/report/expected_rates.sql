-- One row per outcome in train, goods first: what `gain` or `loss` expects, over the amount.
select is_bad, bool_or(is_fitted) as is_fitted, sum(expected) / nullif(sum(amount), 0) as expected_rate
from economics
where split = 'train'
group by is_bad
order by is_bad
