-- One row per train account on which the champion may be chosen.
select row_id
from raw.book
where split = 'train' and draw <= {{ max_draw | double }}
