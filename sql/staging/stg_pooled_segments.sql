-- One row per segment that summaries report under `(other)`, because its figures could disclose an account.
{{ find_small_segments(ref('stg_account_segments')) }}
