# Rows are only ever added to these tables. A change to their columns is a new warehouse format.
sources:
  - name: history
    tables:
      - name: promotions
        description: Each promotion. `definition` is plain JSON, and holds all that deciding needs.
        columns:
          - {name: promotion_id, data_type: bigint}
          - {name: promoted_at, data_type: timestamp}
          - {name: restored_from, data_type: bigint}
          - {name: is_forced, data_type: boolean}
          - {name: run_id, data_type: bigint}
          - {name: model, data_type: varchar}
          - {name: kind, data_type: varchar}
          - {name: predictor_names, data_type: varchar}
          - {name: policy, data_type: varchar}
          - {name: cutoff, data_type: double}
          - {name: cutoff_score, data_type: double}
          - {name: gain, data_type: varchar}
          - {name: loss, data_type: varchar}
          - {name: split, data_type: varchar}
          - {name: accept_rate, data_type: double}
          - {name: bad_rate, data_type: double}
          - {name: profit_per_1000, data_type: double}
          - {name: auc, data_type: double}
          - {name: ks, data_type: double}
          - {name: accepted_auc, data_type: double}
          - {name: accepted_ks, data_type: double}
          - {name: definition, data_type: varchar}
          - {name: refer_rate, data_type: double}
      - name: baseline_bins
        description: The effective number of validation loans in each frozen bin, empty bins included.
        columns:
          - {name: promotion_id, data_type: bigint}
          - {name: variable, data_type: varchar}
          - {name: bin_number, data_type: bigint}
          - {name: bin, data_type: varchar}
          - {name: weight, data_type: double}
      - name: batches
        description: Each batch, and the promotion that decided it.
        columns:
          - {name: batch_number, data_type: bigint}
          - {name: batch, data_type: varchar}
          - {name: promotion_id, data_type: bigint}
          - {name: scored_at, data_type: timestamp}
          - {name: file, data_type: varchar}
          - {name: id_column, data_type: varchar}
          - {name: applied_on, data_type: date}  # of the applications that have no date of their own
      - name: batch_emergence
        description: The share of bads that had emerged by each month on book, in the ledger of the batch's promotion.
        columns:
          - {name: batch_number, data_type: bigint}
          - {name: month_on_book, data_type: bigint}
          - {name: share, data_type: double}
      - name: batch_bins
        description: The number of a batch's applications in each bin of its promotion.
        columns:
          - {name: batch_number, data_type: bigint}
          - {name: variable, data_type: varchar}
          - {name: bin_number, data_type: bigint}
          - {name: weight, data_type: double}
      - name: decisions
        description: Each decision, as it was made.
        columns:
          - {name: batch_number, data_type: bigint}
          - {name: row_id, data_type: bigint}
          - {name: account_id, data_type: varchar}
          - {name: pd, data_type: double}
          - {name: score, data_type: double}
          - {name: decision, data_type: varchar}
          - {name: expected_profit, data_type: double}
          - {name: reasons, data_type: varchar}
          - {name: flags, data_type: varchar}
          - {name: cluster, data_type: bigint}
          - {name: gain, data_type: double}
          - {name: loss, data_type: double}
          - {name: applied_on, data_type: date}
          - {name: decided_by, data_type: varchar}  # NULL under a policy with no rules and no limit
          - {name: grade, data_type: varchar}
          - {name: amount_lent, data_type: double}
      - name: outcomes
        description: Each change in what is known of an application's outcome. Its highest revision holds.
        columns:
          - {name: batch_number, data_type: bigint}
          - {name: row_id, data_type: bigint}
          - {name: revision, data_type: bigint}
          - {name: recorded_at, data_type: timestamp}
          - {name: status, data_type: varchar}
          - {name: is_bad, data_type: boolean}
          - {name: as_of, data_type: date}
          - {name: realised, data_type: double}
      - name: outcome_dates
        description: Each date as of which a batch's outcomes were loaded. Its highest sequence_number holds.
        columns:
          - {name: sequence_number, data_type: bigint}
          - {name: batch_number, data_type: bigint}
          - {name: as_of, data_type: date}
          - {name: is_dated, data_type: boolean}  # false if `as_of` is only the day of loading
          - {name: is_ledger, data_type: boolean}
