models:
  - name: accounts
    description: Each loan that `where` keeps, with its split, outcome and economics.
    config: {meta: {grain: [account_id], account_level: true}}
    columns:
      - name: weight
        description: The sampling weight; 1 if there is none.
      - name: amount
        description: The loan amount; 1 if there is no `amount` setting.
      - name: gain
        description: What the loan earns if it is accepted and good.
      - name: loss
        description: What the loan loses if it is accepted and bad.
      - name: realised
        description: The cash that the loan made. NULL if its outcome is unknown, or there is no `realised` setting.
      - name: loan_date
        description: The value of the `date` column. NULL if there is none.

  - name: scores
    description: Each model's score for each account. A scikit-learn model's train scores are out of fold.
    config: {meta: {grain: [model, account_id], account_level: true}}

  - name: splits
    description: The size and bad rate of each split.
    config: {meta: {grain: [split]}}
    columns:
      - name: loans
        description: Rows, unweighted, whatever their outcome.
      - name: unknown_loans
        description: Rows whose outcome is unknown.
      - name: bad_rate
        description: The share of the accounts that are bad.

  - name: column_profile
    description: How each input column was read, and what it holds.
    config: {meta: {grain: [column_name]}}
    columns:
      - name: column_name
        description: The column's name in the file.
      - name: position
        description: Its place in the file, from 1.
      - name: type
        description: number, text or date.
      - name: read_as
        description: How its text was understood, in plain words.
      - name: missing_share
        description: The share of rows with no value.
      - name: distinct_values
        description: How many different values it has. An estimate on a large file.
      - name: min_value
        description: A lower bound, as text. A number is rounded down to 1, 2 or 5 times a power of ten, and a date to its year. NULL for text, an id, a column that `exclude` or screening leaves out, or under 10 values.
      - name: max_value
        description: An upper bound, rounded up in the same way.

  - name: predictors
    description: Each input column, and why it was or was not offered to the models.
    config: {meta: {grain: [predictor]}}
    columns:
      - name: type
        description: number, category or date.
      - name: is_used
        description: True if it was offered to a model. Selection may still have removed it.
      - name: reason
        description: Why it was left out. NULL if it was not.
      - name: reason_code
        description: That reason as a fixed word to filter by, such as identifier, leak or constant.

  - name: notices
    description: What you should know about this run, the most serious first.
    columns:
      - name: severity
        description: A warning bears on whether the headline can be trusted; a note informs.
      - name: topic
        description: A word or two to filter by.
      - name: message
        description: What happened, and what to do about it. It quotes no cell of the loan file.
      - name: code
        description: A fixed name for the kind of notice, such as leak_suspected.
      - name: model
        description: The model that it concerns. NULL if it concerns none in particular.
      - name: column_names
        description: The input columns that it concerns, as a JSON array. NULL if there are none.
      - name: cell_values
        description: Example cells from the loan file. NULL if there are none.

  - name: runs
    description: Every run and build of this warehouse, with its headline figures.
    config: {meta: {grain: [run_id]}}
    columns:
      - name: command
        description: run or build.
      - name: settings
        description: Every setting, with the recipes spelt out, as JSON. A literal in `where`, `gain` or `loss` that may name a borrower is masked.
      - name: versions
        description: The versions of Cutline, Python and the main libraries, as JSON.
      - name: model
        description: The champion.
      - name: split
        description: The split that the figures come from.

  - name: metric_history
    description: Every model's main figures in every run, under that run's policy.
    config: {meta: {grain: [run_id, model, split]}}
