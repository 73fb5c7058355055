"""The DuckDB file: reading it, refreshing it safely, and its history."""
