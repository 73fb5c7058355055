# Kept across refreshes. A change to these columns is a new warehouse format and needs a migration.
sources:
  - name: history
    tables:
      - name: runs
        columns:
          - {name: run_id, data_type: bigint}
          - {name: command, data_type: varchar}
          - {name: finished_at, data_type: timestamp}
          - {name: input_hash, data_type: varchar}
          - {name: job_hash, data_type: varchar}
          - {name: settings, data_type: varchar}
          - {name: versions, data_type: varchar}
          - {name: model, data_type: varchar}
          - {name: policy, data_type: varchar}
          - {name: split, data_type: varchar}
          - {name: cutoff, data_type: double}
          - {name: accept_rate, data_type: double}
          - {name: bad_rate, data_type: double}
          - {name: profit_per_1000, data_type: double}
          - {name: uplift_per_1000, data_type: double}
          - {name: auc, data_type: double}
          - {name: ks, data_type: double}
      - name: metrics
        columns:
          - {name: run_id, data_type: bigint}
          - {name: model, data_type: varchar}
          - {name: split, data_type: varchar}
          - {name: policy, data_type: varchar}
          - {name: accounts, data_type: double}
          - {name: auc, data_type: double}
          - {name: ks, data_type: double}
          - {name: accept_rate, data_type: double}
          - {name: bad_rate, data_type: double}
          - {name: profit_per_1000, data_type: double}
