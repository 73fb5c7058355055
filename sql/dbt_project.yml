# Cutline builds this folder with its own runner. It is also a dbt project: see docs/sql.md.
name: cutline
profile: cutline
config-version: 2

model-paths: [staging, intermediate, marts]
macro-paths: [macros]
test-paths: [tests]

flags:
  send_anonymous_usage_stats: false

models:
  cutline:
    +materialized: table
