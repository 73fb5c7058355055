models:
  - name: vintages
    description: How each month's loans have gone bad with age. Empty without `repayments`.
    config: {meta: {grain: [vintage, month_on_book]}}
    columns:
      - {name: vintage, description: "The opening month: its first day, or its number if the ledger numbers its months."}
      - {name: month_on_book, description: "Months since opening, from 0 to the ledger's last month."}
      - {name: accounts, description: The summed weight of the loans that opened in the vintage and have rows in the ledger.}
      - {name: bads, description: "The summed weight of those that have reached the arrears of `bad_when`, or else 90 days, so far."}
      - {name: bad_rate, description: bads over accounts. It never falls.}

  - name: roll_rates
    description: How loans move between states of arrears from one month to the next. Empty without `repayments`.
    config: {meta: {grain: [from_state, to_state]}}
    columns:
      - {name: from_state, description: "Days past due in one month: current, 1-29, 30-59, 60-89 or 90+."}
      - {name: to_state, description: The state in the following month.}
      - {name: accounts, description: The summed weight of the pairs of consecutive months. A move that never happened has no row.}
      - {name: share, description: The share of the pairs that start in from_state.}
