-- One row per visible model and compared account, with the champion's decision and placement.
{{ config(materialized='view') }}

with champion as (
    select row_id, is_accepted as champion_accepts, profit as champion_profit, placement as champion_placement
    from {{ ref('int_comparison_accounts') }} as compared
    inner join {{ ref('int_model_ranking') }} as ranking using (model)
    where is_champion
)

select compared.*, champion_accepts, champion_profit, placement - champion_placement as placement_gap
from {{ ref('int_comparison_accounts') }} as compared
inner join champion using (row_id)
