# What fitting reports about itself. Counts are sums of weights that average 1.
sources:
  - name: raw
    tables:
      - name: fold_scores
        description: The out-of-fold pds of train under regressions and fitted cards. It is absent if no choice needs them.
        columns:
          - {name: position, data_type: bigint}
          - {name: row_id, data_type: bigint}
          - {name: pd, data_type: double}
      - name: coefficients
        columns:
          - {name: model, data_type: varchar}
          - {name: term, data_type: varchar}
          - {name: predictor, data_type: varchar}
          - {name: estimate, data_type: double}
          - {name: std_error, data_type: double}
          - {name: wald_chi2, data_type: double}
          - {name: p_value, data_type: double}
          - {name: is_penalised, data_type: boolean}
      - name: selection_steps
        columns:
          - {name: model, data_type: varchar}
          - {name: step, data_type: bigint}
          - {name: removed, data_type: varchar}
          - {name: df, data_type: bigint}
          - {name: wald_chi2, data_type: double}
          - {name: p_value, data_type: double}
          - {name: predictor_count, data_type: bigint}
          - {name: reason, data_type: varchar}
      - name: scorecard
        columns:
          - {name: model, data_type: varchar}
          - {name: predictor, data_type: varchar}
          - {name: bin_number, data_type: bigint}
          - {name: bin, data_type: varchar}
          - {name: lower_bound, data_type: double}
          - {name: upper_bound, data_type: double}
          - {name: accounts, data_type: double}
          - {name: goods, data_type: double}
          - {name: bads, data_type: double}
          - {name: bad_rate, data_type: double}
          - {name: woe, data_type: double}
          - {name: information_value, data_type: double}
          - {name: points, data_type: double}
      - name: clusters
        columns:
          - {name: cluster, data_type: bigint}
          - {name: description, data_type: varchar}
          - {name: can1_mean, data_type: double}
          - {name: can2_mean, data_type: double}
      - name: cluster_fit
        columns:
          - {name: clusters, data_type: bigint}
          - {name: pseudo_f, data_type: double}
          - {name: r_squared, data_type: double}
          - {name: pillai_trace, data_type: double}
          - {name: hotelling_trace, data_type: double}
      - name: canonical_axes
        columns:
          - {name: axis, data_type: bigint}
          - {name: canonical_correlation, data_type: double}
          - {name: eigenvalue, data_type: double}
          - {name: wilks_lambda, data_type: double}
      - name: canonical_coefficients
        columns:
          - {name: axis, data_type: bigint}
          - {name: predictor, data_type: varchar}
          - {name: raw_coefficient, data_type: double}
          - {name: standardised_coefficient, data_type: double}
          - {name: correlation, data_type: double}
