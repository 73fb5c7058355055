-- Adds a derived column to a book.
alter table {{ table }} add column {{ column.name | identifier }} {{ column.sql_type }};
update {{ table }} as loan set {{ column.name | identifier }} = {{ macros.derive_value(derived.sql, column.type) }}
