-- One row per predictor that some model reads.
select distinct predictor from raw.model_predictors order by predictor
