models:
  - name: model_comparison
    description: The models side by side on validation, under the chosen policy, the most profitable first.
    config: {meta: {grain: [model]}}
    columns:
      - name: auc_se
        description: DeLong's standard error of auc.
      - name: auc_gap_to_champion
        description: This model's auc less the champion's.
      - name: auc_gap_se
        description: DeLong's paired standard error of that gap.
      - name: auc_p_value
        description: The two-sided p-value of that gap. NULL for the champion.
      - name: gap_to_best_per_1000
        description: The best net profit per 1,000 less this one. It is 0 for the best, and never negative.
      - name: gap_se
        description: The paired standard error of that gap.
      - name: is_champion
        description: True for the model with the fewest predictors among those whose selection_gap_per_1000 is within selection_gap_se.
      - name: chosen_on
        description: The split on which the champion is chosen, and the selection_ figures rest. Train is scored out of fold.
      - name: selection_auc
        description: The AUC on that split. It chooses the champion under placeholder economics.
      - name: selection_profit_per_1000
        description: The net profit per 1,000 on that split.
      - name: selection_gap_per_1000
        description: The best selection_profit_per_1000 less this one.
      - name: selection_gap_se
        description: The paired standard error of that gap.

  - name: swap_sets
    description: The validation accounts on which a model and the champion disagree, under the chosen policy.
    config: {meta: {grain: [model, swap]}}
    columns:
      - name: swap
        description: swap_in, accepted by the model and rejected by the champion; or swap_out, the reverse.
      - name: champion
        description: The champion's name.
      - name: bad_rate
        description: The share of the set that is bad. NULL if it is empty.
      - name: profit
        description: What the set earns for whichever model accepts it.
      - name: profit_change_per_1000
        description: What this set adds per 1,000 accounts if the model replaces the champion.

  - name: simplicity
    description: Validation figures for each size on a logistic model's selection path, under the chosen policy.
    config: {meta: {grain: [model, predictor_count]}}
    columns:
      - name: predictor_count
        description: The size on the path, up to the largest model chosen from it.
      - name: predictor_names
        description: The predictors at that size, separated by commas.
      - name: is_chosen
        description: True at the size of the model itself.
      - name: gap_to_chosen_per_1000
        description: This size's profit per 1,000 less the model's own, before data costs.
      - name: gap_se
        description: That gap's paired standard error, where this size is another of the models. Else NULL.
      - name: break_even_price
        description: The price per predictor per application above which the larger of the two stops paying.
      - name: last_predictor_price
        description: What the last predictor added earns per application. NULL at the smallest size.
