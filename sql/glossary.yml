# Columns that recur, described once. A view's own YAML overrides these words.
# Rates run from 0 to 1, money is in the loan file's currency, and an undefined figure is NULL.
glossary:
  account_id: The loan's id as text, or its row number if there is no `id` setting.
  model: The model's name.
  kind: logistic, scorecard, sklearn or imported.
  split: train fits models and chooses cut-offs, validation compares them, and test is out of time.
  policy: The rule that accepts or rejects each account.
  predictor: An input column, as the file spells it.
  predictor_count: How many input columns the model reads.
  predictor_names: The model's predictors, separated by commas.
  run_id: The run or build, counted from 1.
  finished_at: When the run ended, in UTC.
  input_hash: A hash of the input's content.

  is_bad: True for a bad loan, false for a good one, NULL if the outcome is unknown.
  decision: accept, reject, or refer to a person.
  decided_by: The name of a rule, or else flags, limit or cutoff.
  grade: The first of `grades` whose highest pd is not below the account's. NULL without `grades`.
  amount_lent: The lesser of the amount and the policy's `limit`, and 0 for a rejection. NULL without a `limit`.
  flags: What is unusual about the account. NULL if nothing is.
  pd: The probability of bad. Higher is riskier.
  score: The model's own scale, which is points, the imported value or else the pd. NULL if none was imported.
  mean_pd: The weighted mean pd.
  min_pd: The lowest pd in the decile.
  max_pd: The highest pd in the decile.
  min_score: The lowest score in the decile, on the model's own scale. NULL if none has one.
  max_score: The highest score in the decile, on the model's own scale. NULL if none has one.
  decile: A tenth of the split by weight; 1 is the riskiest. Equal scores stay together, so one can be absent.
  accounts: The summed weight of accounts with a known outcome.
  bads: The summed weight of bad accounts.
  goods: The summed weight of good accounts.

  auc: The chance that a bad has a higher pd than a good, counting a tie as half. Also called c.
  ks: The largest gap between the cumulative shares of bads and of goods.
  pct_concordant: The percentage of bad-good pairs in which the bad has the higher pd.

  cutoff: Accounts with a pd up to this are accepted; -1 accepts no one. NULL if the policy has no single cut-off.
  cutoff_score: The riskiest accepted score on the model's own scale. NULL if no such score is accepted.
  target_accept_rate: The acceptance rate sought, from 0.05 to 1.
  accept_rate: The share of accounts accepted.
  refer_rate: The share of accounts that would be referred. Other figures count them as the cut-off would decide.
  bad_rate: The share of accepted accounts that are bad. NULL if none is accepted.
  profit: The `realised` cash of the accepted accounts, or else the gain on accepted goods less the loss on accepted bads.
  profit_per_1000: Profit per 1,000 accounts, rejected ones included.
  uplift_per_1000: Profit per 1,000 accounts over that of accepting everyone.
  data_cost_per_1000: What the model's predictors cost per 1,000 applications.
  net_profit_per_1000: Profit per 1,000 accounts less the cost of the model's predictors.
  accuracy: The share of accounts that are accepted goods or rejected bads.
  sensitivity: The share of bads rejected.
  specificity: The share of goods accepted.
  category: ERROR1 is a bad accepted, ERROR2 a good rejected, VALID1 a bad rejected, VALID2 a good accepted.
  label: The category in plain words.
  share: The row's share of all accounts in its split or segment.
  profit_per_1000_in_category: Profit per 1,000 accounts of the category. NULL if it is empty.
  is_champion: True for the recommended model.

  segmentation: The column that defines the segments, or cluster for K-means.
  segment: The column's value, band or month, or the cluster's number, as text.
  is_small: True under 200 loans, or under 20 bads with under 1,000 goods. Read such figures as rough.
  cluster: The K-means cluster, numbered from 1 by rising train bad rate.
  description: How the cluster differs from the book, in a few generated words.
  axis: The canonical axis; 1 parts the clusters best.
  can1: The position on the first canonical axis, in within-cluster deviations.
  can2: The position on the second canonical axis. NULL if there is only one.

  df: Degrees of freedom.
  wald_chi2: The Wald chi-square statistic. With unequal weights it rests on the sandwich variance.
  p_value: The Wald test's p-value. It reads 0 where it is too small to hold.
