-- One row per application, in input order: of a recorded batch or, with no `batch`, of the batch just decided.
select
    {{ 'batch,' if batch else '' }}
    account_id,
    pd,
    score,
    decision,
    expected_profit,
    reasons,
    flags,
    cluster,
    {{ 'model, promotion_id,' if batch else '' }}
    {{ macros.decided_by('decision', 'decided_by') }} as decided_by,
    grade,
    amount_lent
{%- if batch %}
from history.decisions
inner join history.batches using (batch_number)
inner join (select promotion_id, model from history.promotions) as promotions using (promotion_id)
where batch = {{ batch | literal }}
{%- else %}
from cutline_work.decided
{%- endif %}
order by row_id
