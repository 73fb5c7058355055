{# The fewest loans that a segment or a cluster needs for figures of its own. #}
{% macro min_group_loans() -%} 10 {%- endmacro %}

{# The segments to report under `(other)`. `segments` has row_id, segmentation and segment. #}
{% macro find_small_segments(segments) -%}
with sizes as (
    select segmentation, segment, split, count(*) as loans
    from {{ segments }} as segments
    inner join {{ source('raw', 'book') }} as book using (row_id)
    where is_bad is not null and weight > 0  -- the loans that summaries count
    group by segmentation, segment, split
),

flagged as (
    select
        sizes.*,
        sum(loans) over (partition by segmentation, segment) as total_loans,
        min(loans) over (partition by segmentation, segment) < {{ min_group_loans() }} or segment = '(other)' as is_pooled
    from sizes
),

small_pools as (
    select segmentation, split
    from flagged
    where is_pooled
    group by segmentation, split
    having sum(loans) < {{ min_group_loans() }}
),

-- A pool that is itself too small takes in the smallest other segment of that split. Omitting the pool would not
-- hide it, as it is the book less the other segments.
complements as (
    select segmentation, segment
    from flagged
    inner join small_pools using (segmentation, split)
    where not is_pooled
    qualify row_number() over (partition by segmentation, split order by total_loans, segment) = 1
)

select segmentation, segment from flagged where is_pooled
union
select segmentation, segment from complements
{%- endmacro %}
