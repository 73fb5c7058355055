models:
  - name: waterfall
    description: The accounts that each step of a policy decides, and what that step costs or saves.
    config: {meta: {grain: [model, split, policy, step]}}
    columns:
      - {name: step, description: "The order, from 1. The rules come first. A rule that is NULL for some accounts also has a row for referring them."}
      - {name: bad_rate, description: The share of the step's accounts that are bad. NULL if it has none.}
      - {name: profit_if_accepted, description: "What the step's accounts would make if all were accepted, within the limit."}
      - {name: profit, description: "What they make under the policy. The steps add up to the `profit` view."}
      - {name: profit_change, description: "profit, less what they would make under the same cut-off with no rules and no limit. A saving is positive."}

  - name: grades
    description: The accounts in each of `grades`, accepted or not, with a test of the grade's pd. Empty without `grades`.
    config: {meta: {grain: [model, split, grade]}}
    columns:
      - {name: bad_rate, description: The share of the grade's accounts that are bad.}
      - {name: jeffreys_p_value, description: The probability that the true bad rate is at most mean_pd. A small one means that the pd is too low.}
      - {name: profit_if_accepted, description: "What the grade's accounts would make if all were accepted, with no limit."}

  - name: stress
    description: Each policy's loans if the odds of bad among them rise by the multiples in `stress`. No decision changes.
    config: {meta: {grain: [model, split, policy, scenario]}}
    columns:
      - {name: scenario, description: A name in `stress`.}
      - {name: odds_multiple, description: The multiple of the odds of bad among the accepted.}
      - {name: break_even_multiple, description: The multiple at which profit is 0. NULL if there is none.}

  - name: through_the_door
    description: Each policy on all applicants, if the declined are some times riskier than their pd. Empty without `declines` or `declined`.
    config: {meta: {grain: [model, policy, odds_multiple]}}
    columns:
      - {name: odds_multiple, description: "1, 2, 4 or 8: the declined's true odds of bad, over the odds of their pd."}
      - {name: applicants, description: The summed weight of the book and of the declined.}
      - {name: accept_rate, description: The share of applicants accepted.}
      - {name: declined_accepted, description: The summed weight of the declined whom the policy accepts.}
      - {name: declined_referred, description: The summed weight of the declined whom it refers. They count as declined again.}
      - {name: profit_per_1000, description: "Profit per 1,000 applicants, the declined included."}

  - name: fairness
    description: How often each policy accepts each group of each protected column. It is no finding of legal compliance.
    config: {meta: {grain: [model, split, policy, attribute, group_name]}}
    columns:
      - {name: attribute, description: A protected column.}
      - {name: group_name, description: "Its value or band, (missing), or (other) for rare values."}
      - {name: reference_group, description: "The most accepted group with at least 30 loans and 2% of the accounts, or else the largest."}
      - {name: impact_ratio, description: accept_rate over that of the reference group. NULL if that is 0.}
      - {name: p_value, description: The two-sided pooled z-test that both groups have one acceptance rate.}
      - {name: is_adverse, description: "True if impact_ratio is under 0.8, and p_value is under 5% over the number of pairs of groups."}
      - {name: mean_pd, description: "The weighted mean pd of the group, accepted or not."}

  - name: fairness_proxies
    description: How much each predictor of a model stands in for each protected column.
    config: {meta: {grain: [model, attribute, predictor]}}
    columns:
      - {name: attribute, description: A protected column.}
      - {name: proxy_rank, description: 1 for the model's predictor with the strongest association.}
      - {name: association, description: "Cramér's V between the groups and the predictor's categories or tenths, corrected for chance. 0 is none, and 1 is complete."}
