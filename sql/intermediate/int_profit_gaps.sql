-- One row per visible model: how far it trails the most profitable one on the comparison split.
{{ profit_gaps(ref('int_comparison_accounts')) }}
