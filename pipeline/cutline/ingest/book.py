"""Loading of a book of past loans, with each column's type inferred from all of its rows.

A column that starts with plain numbers is staged as doubles, and staged again as text if a later cell is not plain.
Text columns are then parsed in place.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import partial
from itertools import accumulate, islice

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import get_unreadable_column, normalize_name, quote_identifier
from cutline.common.notices import Notice
from cutline.ingest.inference import SchemaInference
from cutline.ingest.parser import MissingValueRules
from cutline.ingest.queries import render_sql
from cutline.ingest.raw_table import RawTable
from cutline.ingest.request import ReadRequest
from cutline.ingest.row_filter import delete_unlabelled_total
from cutline.ingest.schema import ColumnRoles, ColumnSchema, InputSchema, LoadResult
from cutline.ingest.sources import Source, open_sources
from cutline.ingest.staging import list_quoted_columns, stage_book
from cutline.ingest.statistics import ColumnStatistics, compute_statistics
from cutline.settings.reading import ReadOptions

MAX_STORED_CATEGORIES = 2_000


def load_book(
    connection: duckdb.DuckDBPyConnection,
    table: str,
    sources: Sequence[Source],
    options: ReadOptions,
    roles: ColumnRoles,
    *,
    unifies_spellings: bool = True,
) -> LoadResult:
    """Create `table` from the concatenated sources. `connection` must not be in a transaction."""
    roles = roles.normalize_names()
    expected_keys = roles.list_names()
    rules = MissingValueRules(tuple(options.missing), tuple(options.not_missing), keeps_infinity=True)
    with open_sources(
        connection, sources, ReadRequest(options, expected_keys, {*roles.text, *roles.numbers})
    ) as groups:
        raw_tables = [raw_table for group in groups for raw_table in group]
        names, notices = _merge_column_names(raw_tables, expected_keys)
        raw_tables, row_counts, plain_columns = stage_book(connection, table, raw_tables, names, roles, rules)

    separators = {raw_table.separator for raw_table in raw_tables}
    # The numeric cells of a workbook are no evidence of the decimal mark in its text cells.
    marks = {mark for marks in plain_columns.values() for mark in marks if any(separators)}
    format_location = partial(_format_location, raw_tables, row_counts)
    quoted_names = list_quoted_columns(raw_tables, names, roles)
    inference = SchemaInference(options, roles, format_location, ";" in separators, marks, quoted_names)
    text_names = [name for name in names if name not in plain_columns and normalize_name(name) not in roles.text]
    date_names = [name for name in names if normalize_name(name) in roles.dates]
    statistics = compute_statistics(connection, table, text_names, rules, date_names)
    columns = {name: ColumnSchema(name=name, type="text", verbatim=True) for name in names}
    markers: dict[str, str] = {}
    for cells, column in zip(statistics, inference.infer_columns(statistics), strict=True):
        if has_unreadable_cells(connection, table, quote_identifier(column.name), column, cells, rules):
            markers[column.name] = get_unreadable_column(column.name)
        marker = markers.get(column.name)
        if column.type != "text" or cells["unnormalized"]:
            connection.execute(render_sql("convert_column", table=table, column=column, marker=marker, rules=rules))
        is_category = column.type == "text" and unifies_spellings
        columns[column.name] = _unify_spellings(connection, table, column) if is_category else column
    for name, marks in plain_columns.items():
        columns[name] = inference.describe_plain_column(name, marks)

    for index, raw_table in enumerate(raw_tables):
        first_row, last_row = sum(row_counts[:index]) + 1, sum(row_counts[: index + 1])
        if raw_table.sample_rows and delete_unlabelled_total(connection, table, names, first_row, last_row):
            row_counts[index] -= 1
            message = f"{raw_table.file_name}: skipped the last row, which sums the others."
            notices.append(Notice("rows_skipped", message))

    schema = build_input_schema(columns.values(), rules, raw_tables[0].separator)
    remaining_counts = iter(row_counts)
    source_counts = tuple(sum(islice(remaining_counts, len(group))) for group in groups)
    notices = [*(notice for raw_table in raw_tables for notice in raw_table.notices), *notices, *inference.notices]
    return LoadResult(schema, source_counts, notices, tuple(markers))


def build_input_schema(
    columns: Collection[ColumnSchema], rules: MissingValueRules, separator: str | None
) -> InputSchema:
    """Return the schema to store, without the categories of a column that has over MAX_STORED_CATEGORIES."""
    stored = [c.model_copy(update={"levels": ()}) if len(c.levels) > MAX_STORED_CATEGORIES else c for c in columns]
    # A book in one currency has it in every numeric column, including those that never show the sign.
    if len(currencies := {column.currency for column in columns} - {None}) == 1:
        stored = [
            c.model_copy(update={"currency": next(iter(currencies))}) if c.type == "number" else c for c in stored
        ]
    return InputSchema(
        columns=tuple(stored),
        missing=rules.added,
        not_missing=rules.removed,
        separator=separator,
        keeps_infinity=rules.keeps_infinity,
        keeps_special_missing=True,
    )


def has_unreadable_cells(
    connection: duckdb.DuckDBPyConnection,
    relation: str,
    cell: str,
    column: ColumnSchema,
    statistics: ColumnStatistics,
    rules: MissingValueRules,
) -> bool:
    """Return whether the parser fails on a value of the text column `cell`. `statistics` rule out most columns."""
    has_only_numbers = not (statistics["not_number"] or statistics["may_overflow"] or column.percent)
    if column.type == "text" or (column.type == "number" and has_only_numbers):
        return False
    query = render_sql("has_unreadable", relation=relation, cell=cell, column=column, rules=rules)
    return bool(connection.execute(query).fetchall())


def _unify_spellings(connection: duckdb.DuckDBPyConnection, table: str, column: ColumnSchema) -> ColumnSchema:
    """Give each category its most frequent spelling, and return the column with those spellings."""
    cell = quote_identifier(column.name)
    render_spellings = partial(render_sql, "category_spellings", relation=table, cell=cell, row_count="count(*)")
    rows = connection.execute(render_spellings(max_rows=MAX_STORED_CATEGORIES + 1)).fetchall()
    if any(has_variants for _, has_variants in rows):
        mapping = render_sql("respell_categories", relation=table, cell=cell, rules=None, spellings=render_spellings())
        connection.execute(render_sql("update_categories", table=table, cell=cell, mapping=mapping))
    return column.model_copy(update={"levels": tuple(sorted(spelling for spelling, _ in rows))})


def _merge_column_names(
    raw_tables: Sequence[RawTable], expected_keys: Collection[str]
) -> tuple[list[str], list[Notice]]:
    """Return the columns of all files, as first spelled. A file may lack only those that no setting names."""
    names: dict[str, str] = {}
    for raw_table in raw_tables:
        names |= {normalize_name(name): name for name in raw_table.column_names if normalize_name(name) not in names}
    notices = []
    for raw_table in raw_tables:
        absent = tuple(name for key, name in names.items() if key not in raw_table.column_indexes)
        if required := [name for name in absent if normalize_name(name) in expected_keys]:
            raise CutlineError(f"{raw_table.file_name} lacks columns that other files have: {format_list(required)}.")
        if absent:
            message = f"{raw_table.file_name} lacks columns, which are left empty for its rows: {format_list(absent)}."
            notices.append(Notice("columns_absent", message, "warning", columns=absent))
    return list(names.values()), notices


def _format_location(raw_tables: Sequence[RawTable], row_counts: Sequence[int], row_number: int) -> str:
    index = bisect_left(list(accumulate(row_counts)), row_number)
    return f"{raw_tables[index].file_name}, row {row_number - sum(row_counts[:index]):,}"
