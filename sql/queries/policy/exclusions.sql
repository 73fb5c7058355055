-- One row per input column, with the code of the reason for which no model is offered it.
select predictor, reason_code from raw.predictors
