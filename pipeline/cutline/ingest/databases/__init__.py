"""Readers of PostgreSQL, MySQL and SQLite. Each opens its database read-only, and streams rows to a snapshot."""
