glossary:
  batch: The name given to `cutline score`.
  promotion_id: The promotion, counted from 1.
  scored_at: When the batch was decided, in UTC.
  variable: pd for the score, or a predictor. A predictor that is itself named pd appears as "pd (predictor)".
  accepted_auc: The AUC among accepted loans alone. It is lower than auc, as the plainest bads are rejected.
  accepted_ks: The KS among accepted loans alone.

models:
  - name: promotions
    description: Each model that was put in charge of decisions, with its figures on the latest held-out split at the time.
    config: {meta: {grain: [promotion_id]}}
    columns:
      - {name: promoted_at, description: "When it was promoted, in UTC."}
      - {name: is_current, description: True for the promotion that decides the next batch.}
      - {name: restored_from, description: The earlier promotion that this one brought back. NULL if it is new.}
      - {name: is_forced, description: True if it was promoted with --force, in spite of an objection.}
      - {name: gain, description: The `gain` setting that was frozen.}
      - {name: loss, description: The `loss` setting that was frozen.}
      - {name: split, description: "The split behind the figures and the drift baseline: test, else validation, else train."}

  - name: decisions
    description: Every application that was decided, as it was decided, with its outcome so far.
    config: {meta: {grain: [batch, account_id], account_level: true}}
    columns:
      - {name: account_id, description: "The application's id, or its row number in the batch if there is no id."}
      - {name: pd, description: The probability of bad. For a referral it is only a guide. NULL if there is none.}
      - {name: expected_profit, description: "(1 - pd) gain - pd loss: what the loan would earn on average if it were made."}
      - {name: reasons, description: "For a rejection, up to four predictors that count against it, the weightiest first."}
      - {name: cluster, description: The frozen K-means cluster. NULL if the batch lacks the columns for it.}
      - {name: gain, description: What the loan earns if it is good.}
      - {name: loss, description: What the loan loses if it is bad.}
      - {name: applied_on, description: "Its `date` column, else `score --date`, else the batch's name, else the day of scoring. NULL before format 3."}
      - {name: realised, description: The cash that the loan made. NULL unless an outcomes file gave it.}

  - name: outcome_history
    description: Every outcome that was recorded, corrections included.
    config: {meta: {grain: [batch, account_id, revision], account_level: true}}
    columns:
      - {name: revision, description: "The use of `cutline outcomes` that recorded it, from 1. A loan's highest holds."}
      - {name: recorded_at, description: "When it was recorded, in UTC."}
      - {name: status, description: "The status as the file gave it, or what a ledger showed."}
      - {name: as_of, description: "The file's date or, for a bad from a ledger, the month in which it reached the arrears. NULL before format 3."}
      - {name: realised, description: The cash that the loan made. NULL if the file lacked it.}

  - name: drift
    description: How far each batch's scores and predictors are from the promotion's baseline. It needs no outcomes.
    config: {meta: {grain: [batch, variable]}}
    columns:
      - {name: psi, description: "The population stability index. Under 0.1 is stable, and over 0.25 a large shift."}
      - {name: chance_psi, description: The PSI that a batch of this size could reach by chance alone.}

  - name: drift_bins
    description: Where the drift is, on bins that were frozen at promotion.
    config: {meta: {grain: [batch, variable, bin_number]}}
    columns:
      - {name: bin_number, description: "The bin's position, from 1."}
      - {name: bin, description: "A range, a category, other, unseen or missing."}
      - {name: applications, description: How many of the batch's applications fall in the bin.}
      - {name: baseline_loans, description: "How many validation loans fell in it at promotion; with weights, an effective number."}
      - {name: share, description: The bin's share of the batch.}
      - {name: baseline_share, description: The bin's share of validation at promotion.}
      - {name: psi, description: "The bin's part of the PSI, with both shares raised to at least 0.0001."}

  - name: batches
    description: Each batch's decisions, and its forecast against its outcomes so far.
    config: {meta: {grain: [batch]}}
    columns:
      - {name: batch_number, description: "The order in which batches were scored, from 1."}
      - {name: file, description: The name of the file that was scored. NULL for a DataFrame.}
      - {name: applications, description: How many applications the batch holds.}
      - {name: refer_rate, description: The share of applications referred to a person.}
      - {name: forecast_bad_rate, description: The mean pd of all accepted applications.}
      - {name: forecast_profit_per_1000, description: "The expected profit of all accepted applications, per 1,000 applications."}
      - {name: outcome_coverage, description: The share of accepted applications with a known outcome. NULL if none was accepted.}
      - {name: expected_bad_rate, description: "The mean pd of the loans behind bad_rate. While that is NULL, the forecast."}
      - {name: bad_rate, description: The share of bads among accepted loans with a known outcome. NULL below `min_coverage`.}
      - {name: expected_profit_per_1000, description: "What the loans behind profit_per_1000 were expected to earn. While that is NULL, the forecast."}
      - {name: profit_per_1000, description: "The cash, or else the gain or loss, of accepted loans with a known outcome, per 1,000 of the applications that they stand for. NULL below `min_coverage`."}
      - {name: auc, description: "The AUC over every application with a known outcome, whatever its decision."}
      - {name: ks, description: The KS over the same applications.}
      - {name: accept_rate_at_promotion, description: accept_rate on validation when the model was promoted.}
      - {name: bad_rate_at_promotion, description: bad_rate on validation when the model was promoted.}
      - {name: profit_per_1000_at_promotion, description: profit_per_1000 on validation when the model was promoted.}
      - {name: auc_at_promotion, description: "The AUC on all of validation, rejected accounts included."}
      - {name: ks_at_promotion, description: The KS on all of validation.}
      - {name: accepted_auc_at_promotion, description: The AUC among validation's accepted accounts. It is the fair baseline.}
      - {name: accepted_ks_at_promotion, description: The KS among validation's accepted accounts.}
      - {name: applied_on, description: The date of its earliest application. NULL before format 3.}
      - {name: outcomes_as_of, description: The date of the latest outcomes file that had one of its ids. NULL if none had.}
      - {name: bads, description: How many accepted loans are bad so far.}
      - {name: bad_rate_to_date, description: bads over all accepted loans. NULL until outcomes are loaded.}
      - {name: expected_bads_to_date, description: "The sum of each accepted pd times the share of bads that emerge by that loan's age. If is_judged_by_age, NULL until outcomes are loaded; if not, the lifetime forecast."}
      - {name: is_judged_by_age, description: "True if a ledger or `outcome_months` says when bads emerge, and the batch is dated no later than its outcomes."}
      - {name: date_rank, description: "The order of the batches by applied_on, from 1. The highest is the latest batch."}

  - name: batch_curves
    description: Each batch's bads as it ages, against those expected. It needs a ledger or `outcome_months`.
    config: {meta: {grain: [batch, month_on_book]}}
    columns:
      - {name: month_on_book, description: Months since that of the batch's earliest application.}
      - {name: as_of, description: "The date of the batch's last outcomes file in that month, or else the month's end."}
      - {name: bads, description: How many accepted loans were bad by then. NULL for a month that no file shows.}
      - {name: expected_bads, description: "How many were expected by then, as in expected_bads_to_date."}

  - name: alerts
    description: Figures of a batch that are past their threshold in the `alerts` setting, and beyond chance.
    config: {meta: {grain: [batch, alert, variable]}}
    columns:
      - {name: alert, description: "The threshold's name: psi, refer_rate, accept_rate_change, bad_rate_ratio or auc_drop."}
      - {name: variable, description: "For psi, pd or the predictor; (pooled) for the bads of the last year's batches together; otherwise NULL."}
      - {name: observed, description: "The figure, in the threshold's units."}
      - {name: threshold, description: The threshold that it passed.}
      - {name: message, description: The alert in plain words.}
