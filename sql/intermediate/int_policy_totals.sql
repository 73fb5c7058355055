-- One row per model, split and policy: what it accepts and rejects, and the money on each side.
{{ policy_totals(ref('int_pd_counts'), 'model, split, policy', ref('int_rule_totals')) }}
