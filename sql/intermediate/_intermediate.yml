# The steps that reduce accounts to a summary. On Spark their results go to the warehouse, and not to the lake.
models:
  - {name: int_batch_ages, config: {meta: {account_level: false}}}
  - {name: int_batch_bad_dates, config: {meta: {account_level: false}}}
  - {name: int_batch_days, config: {meta: {account_level: false}}}
  - {name: int_batch_expectations, config: {meta: {account_level: false}}}
  - {name: int_bad_rate_alerts, config: {meta: {account_level: false}}}
  - {name: int_batch_rank_statistics, config: {meta: {account_level: false}}}
  - {name: int_batch_totals, config: {meta: {account_level: false}}}
  - {name: int_bootstrap_points, config: {meta: {account_level: false}}}
  - {name: int_cutoffs, config: {meta: {account_level: false}}}
  - {name: int_deciles, config: {meta: {account_level: false}}}
  - {name: int_policy_totals, config: {meta: {account_level: false}}}
  - {name: int_path_errors, config: {meta: {account_level: false}}}
  - {name: int_rank_statistics, config: {meta: {account_level: false}}}
  - {name: int_segment_policy_totals, config: {meta: {account_level: false}}}
  - {name: int_referrals, config: {meta: {account_level: false}}}
  - {name: int_splits, config: {meta: {account_level: false}}}
  - {name: int_model_ranking, config: {meta: {account_level: false}}}
