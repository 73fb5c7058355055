-- No rows: the type of a rule's condition or of a limit.
select try({{ sql }}) as result
from (select *, 0e0 as _cutline_row_pd, 0e0 as _cutline_score, '' as _cutline_grade from raw.input) as loan
limit 0
