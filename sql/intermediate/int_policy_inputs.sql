-- One row per input row and policy that has rules or a limit.
{{ evaluate_policy_inputs(source('raw', 'input'), source('raw', 'scores')) }}
