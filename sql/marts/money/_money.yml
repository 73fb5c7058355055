models:
  - name: headline
    description: "The answer, in one row: the champion under the chosen policy, on test if there is one, else validation."
    config: {meta: {grain: [model]}}
    columns:
      - name: unscored_pd
        description: The pd of accounts that lack the champion's imported score. NULL if there are none.
      - name: profit_ci_lower
        description: The lower end of the 95% interval of profit_per_1000.
      - name: profit_ci_upper
        description: The upper end of that interval.
      - name: accept_all_bad_rate
        description: The bad rate if everyone is accepted.
      - name: accept_all_per_1000
        description: Profit per 1,000 if everyone is accepted.
      - name: uplift_ci_lower
        description: The lower end of the paired 95% interval of uplift_per_1000.
      - name: uplift_ci_upper
        description: The upper end of that interval.
      - name: net_uplift_per_1000
        description: uplift_per_1000 less data_cost_per_1000.
      - name: has_own_economics
        description: False unless `realised`, or both `gain` and `loss`, were set. Money is then only an illustration.
      - name: placeholders
        description: Which of gain and loss are placeholders. NULL if neither is.

  - name: strategy
    description: The cut-off, bad rate and profit at each acceptance rate, from each split's own scores, with no rules and no limit.
    config: {meta: {grain: [model, split, target_accept_rate]}}
    columns:
      - name: cutoff
        description: The lowest pd that reaches the target. Accounts up to it are accepted.
      - name: accept_rate
        description: The share accepted, which ties can push past the target.
      - {name: amount_lent, description: The weighted sum of `amount` over the accepted.}
      - {name: loss_rate, description: "What the accepted bads lose, over amount_lent."}
      - {name: marginal_bad_rate, description: The bad rate of the accounts that this cut-off adds to the one before.}

  - name: gain_sensitivity
    description: How the break-even cut-off and its results move with the ratio of gain to loss, on the headline's split.
    config: {meta: {grain: [model, gain_to_loss]}}
    columns:
      - name: gain_to_loss
        description: Gain is scaled so that its total over the split is this multiple of the total loss.
      - name: cutoff
        description: The pd that breaks even at that ratio.

  - name: economics
    description: What `gain` and `loss` expect of the loans with an outcome, beside the cash that they made. Empty without `realised`.
    config: {meta: {grain: [split, is_bad, cell]}}
    columns:
      - {name: cell, description: "The values of `economics_by`; (all) without it, and (other) for cells of under 10 loans."}
      - {name: amount, description: The weighted sum of `amount`.}
      - {name: expected, description: "The weighted sum of `gain` for goods, or of minus `loss` for bads."}
      - {name: realised, description: The weighted sum of `realised`. A loss is negative.}
      - {name: expected_rate, description: expected over amount.}
      - {name: realised_rate, description: realised over amount.}
      - {name: is_fitted, description: "True if the `gain` or `loss` behind expected was fitted on train, and false if you set it."}

  - name: cutoffs
    description: Each policy's cut-off, fixed on train.
    config: {meta: {grain: [model, policy]}}
    columns:
      - name: rule
        description: The built-in policy's name, or cutoff, score, accept_rate, max_bad_rate or break_even for your own.

  - name: profit
    description: What each policy accepts and earns.
    config: {meta: {grain: [model, split, policy]}}

  - name: backtest
    description: Each account's decision under each model and policy, by the SQL that decides new applications.
    config: {meta: {grain: [model, policy, account_id], account_level: true, computed_when_read: true}}
    columns:
      - name: decision
        description: accept, reject, or refer to a person. NULL if the policy has no cut-off.
      - name: profit
        description: The loan's `realised` cash, or else its gain or loss, times the share that a limit leaves, if it is accepted or is a referral that the cut-off accepts. Otherwise 0. NULL if the outcome is unknown.
      - name: weight
        description: The sampling weight. The sum of weight * profit is the profit of the `profit` view.

  - name: confusion
    description: Each policy's right and wrong decisions, and the money in each. All four categories always appear.
    config: {meta: {grain: [model, split, policy, category]}}
