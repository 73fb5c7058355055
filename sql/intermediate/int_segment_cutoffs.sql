-- One row per visible model and segment: the cut-off that earns the most on the segment's train accounts.
with train as (
    select * from {{ ref('int_segment_cumulative_counts') }} where split = 'train'
)

{{ most_profitable_cutoff('train', 'model, segmentation, segment') }}
