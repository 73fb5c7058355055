-- Makes a source readable under the schema that a model names. A plain name is in `main`.
create schema if not exists {{ schema | identifier }};
create view {{ schema | identifier }}.{{ name | identifier }} as from {{ table }}
