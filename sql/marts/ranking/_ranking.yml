models:
  - name: deciles
    description: Accounts and bads in each tenth of the scores.
    config: {meta: {grain: [model, split, decile]}}
    columns:
      - name: bad_rate
        description: The share of the accounts that are bad.

  - name: gains
    description: "The gains table: how many of the bads the riskiest deciles hold."
    config: {meta: {grain: [model, split, decile]}}
    columns:
      - name: bad_rate
        description: The share of the accounts that are bad.
      - name: cum_bads
        description: Bads in this decile and all riskier ones.
      - name: cum_bad_rate
        description: The bad rate of this decile and all riskier ones.
      - name: capture_rate
        description: The share of all bads that lie in this decile or a riskier one.
      - name: lift
        description: cum_bad_rate over the split's bad rate.
      - name: decile_lift
        description: This decile's own bad rate over the split's.
      - name: ks
        description: The gap between the cumulative shares of bads and of goods at this decile's end.

  - name: ks
    description: The Kolmogorov-Smirnov statistic, and the area under its curve.
    config: {meta: {grain: [model, split]}}
    columns:
      - name: ks_pd
        description: The lowest pd at which the gap is largest.
      - name: decile_ks
        description: The largest gap at the ends of the deciles, as gains tables print it.
      - name: auks
        description: The signed area between the two curves over the population share. It equals auc - 0.5.

  - name: concordance
    description: How often a bad outranks a good, over all bad-good pairs.
    config: {meta: {grain: [model, split]}}
    columns:
      - name: gini
        description: 2 auc - 1.
      - name: pairs
        description: Bads times goods.
      - name: pct_discordant
        description: The percentage of pairs in which the good has the higher pd.
      - name: pct_tied
        description: The percentage of pairs with equal pds.
      - name: somers_d
        description: Concordant less discordant pairs, over all pairs.
      - name: gamma
        description: Concordant less discordant pairs, over the pairs that are not tied.
      - name: tau_a
        description: Concordant less discordant pairs, over N (N - 1) / 2 for N accounts.

  - name: curves
    description: ROC, strategy and profit curves, at up to about 1,000 exact cut-offs.
    config: {meta: {grain: [model, split, point]}}
    columns:
      - name: point
        description: The order along the curve. Point 0 accepts no one.
      - name: tpr
        description: The share of bads rejected.
      - name: fpr
        description: The share of goods rejected.
      - name: accepted_bads
        description: The weight of bads accepted (ERROR1).
      - name: accepted_goods
        description: The weight of goods accepted (VALID2).
      - name: rejected_bads
        description: The weight of bads rejected (VALID1).
      - name: rejected_goods
        description: The weight of goods rejected (ERROR2).

  - name: calibration
    description: Predicted against observed bad rate, by decile.
    config: {meta: {grain: [model, split, decile]}}
    columns:
      - name: bad_rate
        description: The share of the accounts that are bad.
      - name: jeffreys_p_value
        description: The Jeffreys test. Near 0, the pd is too low; near 1, too high.

  - name: calibration_summary
    description: How well the pd matches the bad rate overall.
    config: {meta: {grain: [model, split]}}
    columns:
      - name: bad_rate
        description: The share of the accounts that are bad.
      - name: mean_absolute_gap
        description: The mean distance between mean_pd and bad rate over the deciles.
      - name: brier_score
        description: The mean squared gap between pd and outcome. Lower is better.
      - name: hosmer_lemeshow
        description: The Hosmer-Lemeshow chi-square over the deciles.
      - name: df
        description: The number of deciles, less 2 on train.
      - name: hosmer_lemeshow_p_value
        description: Near 0, the gaps are more than chance.

  - name: metric_stability
    description: How KS, AUC and AUKS vary over a seeded bootstrap of validation.
    config: {meta: {grain: [model, metric]}}
    columns:
      - name: metric
        description: ks, auc or auks.
      - name: mean
        description: The mean over the draws.
      - name: std_dev
        description: The standard deviation over the draws.
      - name: cv
        description: std_dev over mean. Lower is steadier.
      - name: ci_lower
        description: The 2.5th percentile of the draws.
      - name: ci_upper
        description: The 97.5th percentile of the draws.
