# The tables that Python writes. It creates them from the columns declared here.
sources:
  - name: raw
    tables:
      - name: input
        description: The loan file under its own column names, after `_cutline_row`, the row number, and with a `_cutline_unreadable_` marker for each column that had unparsable cells.
      - name: book
        description: The rows that `where` keeps, each with its id, split, outcome, weight and date.
      - name: ledger
        description: Only with `repayments`. Each loan's months in arrears, as the bit sets of macros/ledger.sql.
      - name: ledger_loans
        description: Only with `repayments`. Each loan's vintage, its age, and the month on book of its first arrears.
      - name: columns
        description: How each input column was read.
        columns:
          - {name: position, data_type: bigint}
          - {name: column_name, data_type: varchar}
          - {name: type, data_type: varchar}
          - {name: read_as, data_type: varchar}
          - {name: missing_share, data_type: double}
          - {name: distinct_values, data_type: bigint}
          - {name: min_value, data_type: varchar}
          - {name: max_value, data_type: varchar}
      - name: predictors
        description: Each input column, and why it is or is not offered to the models.
        columns:
          - {name: predictor, data_type: varchar}
          - {name: type, data_type: varchar}
          - {name: is_used, data_type: boolean}
          - {name: reason, data_type: varchar}
          - {name: reason_code, data_type: varchar}
      - name: models
        description: Each model. A hidden one is a size on a selection path; `definition` is plain JSON.
        columns:
          - {name: model, data_type: varchar}
          - {name: position, data_type: bigint}
          - {name: kind, data_type: varchar}
          - {name: is_hidden, data_type: boolean}
          - {name: has_own_scale, data_type: boolean}
          - {name: predictor_names, data_type: varchar}
          - {name: definition, data_type: varchar}
      - name: model_predictors
        description: The predictors that each model reads.
        columns:
          - {name: model, data_type: varchar}
          - {name: predictor, data_type: varchar}
      - name: paths
        description: For each size on a model's selection path, the model under which it was scored.
        columns:
          - {name: model, data_type: varchar}
          - {name: scored_as, data_type: varchar}
      - name: scores
        description: >
          Each model's pd for each account, and its score if it has a scale of its own. The model is named
          by its position in `models`, which is quicker to store and to group by.
        columns:
          - {name: position, data_type: bigint}
          - {name: row_id, data_type: bigint}
          - {name: pd, data_type: double}
          - {name: score, data_type: double}
      - name: path_scores
        description: >
          One row per account on which the hidden models are judged. `units_N` is the pd of the model at position N,
          times the variable `path_scale`. It exists only if the variable `path_positions` lists a model.
      - name: account_clusters
        description: Each account's cluster and canonical coordinates.
        columns:
          - {name: row_id, data_type: bigint}
          - {name: cluster, data_type: bigint}
          - {name: can1, data_type: double}
          - {name: can2, data_type: double}
      - name: policies
        description: Each policy's rule, and the number that the rule takes.
        columns:
          - {name: policy, data_type: varchar}
          - {name: rule, data_type: varchar}
          - {name: target, data_type: double}
      - name: predictor_costs
        description: What each predictor costs per application.
        columns:
          - {name: predictor, data_type: varchar}
          - {name: cost, data_type: double}
      - name: notices
        description: The notices from parsing and training. `column_names` is a JSON array.
        columns:
          - {name: severity, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: message, data_type: varchar}
          - {name: code, data_type: varchar}
          - {name: model, data_type: varchar}
          - {name: column_names, data_type: varchar}
          - {name: cell_values, data_type: varchar}
      - name: draws
        description: Seeded bootstrap noise, a Poisson(1) count less one, for each point of a coarse curve.
        columns:
          - {name: draw, data_type: bigint}
          - {name: point, data_type: bigint}
          - {name: bad_noise, data_type: double}
          - {name: good_noise, data_type: double}
      - name: quadrature
        description: Gauss-Legendre nodes on 0 to 1, with which distribution tails are integrated.
        columns:
          - {name: node, data_type: double}
          - {name: node_weight, data_type: double}
      - name: lake
        description: Only after a run on Spark. Where each account-level table is, or the query behind it.
        columns:
          - {name: relation, data_type: varchar}
          - {name: location, data_type: varchar}
          - {name: definition, data_type: varchar}
      - name: state
        description: JSON that later commands need, such as the settings and the SQL variables.
        columns:
          - {name: name, data_type: varchar}
          - {name: json, data_type: varchar}
