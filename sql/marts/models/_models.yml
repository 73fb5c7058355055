models:
  - name: models
    description: The models of this run.
    config: {meta: {grain: [model]}}
    columns:
      - name: position
        description: Its place in the `models` setting.
      - name: has_own_scale
        description: True if its score is points or an imported value.

  - name: coefficients
    description: The terms of logistic models, in the input's own units, and of scorecards, per unit of evidence.
    config: {meta: {grain: [model, term]}}
    columns:
      - name: term
        description: intercept, a number's column, a level, or the flag for a missing value.
      - name: predictor
        description: The input column behind the term. NULL for the intercept.
      - name: estimate
        description: The change in the log-odds of bad per unit of the term.
      - name: std_error
        description: The standard error of the estimate.
      - name: odds_ratio
        description: exp(estimate). NULL if that is too large to hold.
      - name: is_penalised
        description: True if the term separates bads from goods, and was therefore shrunk towards zero.

  - name: selection_steps
    description: The predictors that backward selection removed, in order.
    config: {meta: {grain: [model, step]}}
    columns:
      - name: step
        description: The order of removal, from 1.
      - name: removed
        description: The predictor that left, with all its terms.
      - name: predictor_count
        description: How many predictors were left afterwards.
      - name: reason
        description: least significant, wrong sign, redundant, or no points if all its bins score alike.

  - name: scorecard
    description: Each scorecard's bins and points. An account's score is the sum of its bins' points.
    config: {meta: {grain: [model, predictor, bin_number]}}
    columns:
      - name: bin_number
        description: The order of the bin within its predictor.
      - name: bin
        description: The range, levels or special value in the bin.
      - name: lower_bound
        description: The range's lower end. NULL if it is open, or if the bin is no range.
      - name: upper_bound
        description: The range's upper end. NULL if it is open, or if the bin is no range.
      - name: accounts
        description: The weight of train accounts in the bin.
      - name: bad_rate
        description: The share of them that are bad.
      - name: woe
        description: The weight of evidence. Higher is safer.
      - name: information_value
        description: The predictor's information value, the same on each of its rows.
      - name: points
        description: The points for the bin. Higher is safer.
