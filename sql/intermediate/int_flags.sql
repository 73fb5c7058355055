-- One row per visible model and input row that has a flag.
{{ evaluate_flags(source('raw', 'input')) }}
