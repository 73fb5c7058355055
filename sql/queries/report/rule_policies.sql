-- One row: a policy's figures on the headline's split. Parameters: the policy, and the model.
select profit.*, cutoffs.cutoff_score, models.has_own_scale
from profit
inner join cutoffs using (model, policy)
inner join models using (model)
where split = (select split from headline) and policy = ? and lower(model) = lower(?)
