"""The parser, which applies a schema to a RawTable. Its expressions are in sql/queries/ingest/macros."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass

lazy import duckdb
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from cutline.common.identifiers import get_unreadable_column, normalize_name
from cutline.ingest.queries import render_sql
from cutline.ingest.schema import ColumnSchema, InputSchema
lazy from cutline.ingest.blocks import read_blocks
lazy from cutline.ingest.raw_table import RawTable

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
_MISSING = ("", "na", "n/a", "n.a.", "<na>", "null", "(null)", "\\n", "nan", "nat", ".", "?", *_SPREADSHEET_ERRORS)
_INFINITIES = frozendict({"inf": ("inf", "+inf", "infinity"), "-inf": ("-inf", "-infinity")})
# Among categories the added spellings may be real: "None" is a kind of collateral.
MISSING_NUMBERS = frozenset((*_MISSING, "none", "missing", "-", "--", "\u2013", "\u2014")).union(*_INFINITIES.values())
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_MAX_CACHED_VALUES = 10_000


@dataclass(frozen=True)
class MissingValueRules:
    """The spellings of a missing value: the defaults, with the `missing` and `not_missing` settings applied."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    keeps_infinity: bool = False

    @classmethod
    def from_schema(cls, schema: InputSchema) -> MissingValueRules:
        return cls(schema.missing, schema.not_missing, schema.keeps_infinity)

    def get_text_spellings(self) -> set[str]:
        return {*_MISSING, *map(normalize_name, self.added)} - set(map(normalize_name, self.removed))

    def get_number_spellings(self) -> set[str]:
        return self.get_date_spellings().difference(*self.infinities.values())

    def get_date_spellings(self) -> set[str]:
        return {*MISSING_NUMBERS, *map(normalize_name, self.added)}

    @property
    def infinities(self) -> dict[str, tuple[str, ...]]:
        """The spellings of each infinity that is a value. Listing one of them under `missing` removes them all."""
        added = set(map(normalize_name, self.added))
        return {value: texts for value, texts in _INFINITIES.items() if self.keeps_infinity and added.isdisjoint(texts)}

    @property
    def codes(self) -> list[str]:
        return [code for code in self.added if re.fullmatch(r"-?\d+(\.\d+)?", code)]

    @property
    def is_value_based(self) -> bool:
        """Whether the value of a plain number shows if it is missing. With a spelling such as 1e9, only text does."""
        return not any(re.search(r"\d", spelling) for spelling in self.added if spelling not in self.codes)


class CategoryParser:
    """Parses each distinct value of a category column once. A join in the main query would lose the row order."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, column: ColumnSchema, rules: MissingValueRules) -> None:
        self._cursor = cursor
        self._query = render_sql("respell_categories", relation="cells", cell="cell", column=column, rules=rules)
        self._raw_values = self._categories = pa.nulls(0, pa.string())

    def parse_cells(self, cells: pa.Array) -> pa.Array:
        indexes = pc.index_in(cells, self._raw_values)
        if indexes.null_count:
            values = pa.concat_arrays([self._raw_values[:_MAX_CACHED_VALUES], pc.unique(cells)])
            self._cursor.register("cells", pa.RecordBatch.from_arrays([values], ["cell"]).__arrow_c_stream__())
            mapping = read_blocks(self._cursor, self._query).read_all()
            self._raw_values, self._categories = (column.combine_chunks() for column in mapping.columns)
            indexes = pc.index_in(cells, self._raw_values)
        return self._categories.take(indexes)


def list_marked_columns(raw_table: RawTable, columns: Sequence[ColumnSchema]) -> tuple[str, ...]:
    """Return the names of the columns in which a cell can fail to parse."""
    numbers = (column for column in columns if column.type == "number" and not column.percent)
    native_names = {column.name for column in numbers if raw_table.get_column(column.name).is_number}
    return tuple(column.name for column in columns if column.type != "text" and column.name not in native_names)


def parse_rows(
    connection: duckdb.DuckDBPyConnection,
    raw_table: RawTable,
    columns: Sequence[ColumnSchema],
    rules: MissingValueRules,
    row_expression: str = "null",
) -> Generator[pa.RecordBatch]:
    """Yield typed blocks in order, with `row_expression` as ROW_COLUMN and markers for `list_marked_columns`."""
    markers = {name: get_unreadable_column(name) for name in list_marked_columns(raw_table, columns)}
    fields = [(column, raw_table.get_column(column.name), markers.get(column.name)) for column in columns]
    query = render_sql("parse_rows", raw_table=raw_table, fields=fields, rules=rules, row_expression=row_expression)
    with connection.cursor() as cursor, read_blocks(connection, query) as blocks:
        parsers = {column.name: CategoryParser(cursor, column, rules) for column in columns if column.levels}
        for block in blocks:
            arrays = dict(zip(block.schema.names, block.columns, strict=True))
            arrays |= {name: parser.parse_cells(arrays[name]) for name, parser in parsers.items()}
            yield pa.RecordBatch.from_arrays(list(arrays.values()), schema=block.schema)
