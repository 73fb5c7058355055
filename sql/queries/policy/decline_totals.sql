-- One row: the weights of the book and of the declined, and how many of those have no valid weight.
select
    (select sum(weight) from raw.book) as booked,
    sum({{ weight }}) as declined,
    count(*) filter (not coalesce({{ weight }} >= 0, false)) as invalid_count
from raw.declines as loan
where {{ where }}
