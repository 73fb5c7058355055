# The tables that Python writes only for a book with protected columns or declined applicants.
sources:
  - name: raw
    tables:
      - name: proxies
        description: The association between each protected column and each predictor.
        columns:
          - {name: attribute, data_type: varchar}
          - {name: predictor, data_type: varchar}
          - {name: association, data_type: double}
      - name: declines
        description: The declined applicants, with the columns of `input`. A column that their file lacks is NULL.
      - name: decline_scores
        description: As `scores`, for the declined applicants that `where` keeps.
