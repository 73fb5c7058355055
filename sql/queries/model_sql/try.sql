{#- DuckDB evaluates a setting's condition itself. The result is never NULL. -#}
coalesce(try(cast({{ sql }} as boolean)), false)
