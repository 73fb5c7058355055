"""The parts of `export --model --check`: made-up applicants, their live decisions, and the comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cutline.common.identifiers import quote_double
from cutline.common.templates import render_query
from cutline.decisions.decider import DECIDED_SCHEMA, Decider
from cutline.decisions.promotion import Promotion
from cutline.export.check_cases import Cell, list_edge_cells, list_ordinary_cells
from cutline.export.sql_dialects import Dialect
from cutline.export.sql_inputs import InputColumn
from cutline.ingest.batch import open_batch
from cutline.ingest.raw_table import format_cell
from cutline.runner.templates import load_decision_macros
from cutline.settings.reading import ReadOptions

CASE_COLUMN = "_cutline_case_id"
_NUMBER_TYPES = ("text", "double", "float")
_CANDIDATE_COUNT, _PROFILE_COUNT = 400, 16


@dataclass(frozen=True)
class CheckParts:
    sources: str  # CTEs
    tables: list[str]  # those of the CTEs that hold applicants
    comparison: str


@dataclass(frozen=True)
class Case:
    """A profile, with `cell` in the input `column_index`. The inputs count from 1, so 0 changes nothing."""

    profile_id: int
    column_index: int = 0
    cell: Cell = None

    def list_cells(self, profiles: Sequence[Sequence[Cell]]) -> list[Cell]:
        cells = enumerate(profiles[self.profile_id], 1)
        return [self.cell if index == self.column_index else cell for index, cell in cells]


def render_check(
    promotion: Promotion, inputs: Sequence[InputColumn], dialect: Dialect, compared: Sequence[str]
) -> CheckParts:
    """`compared` are the result columns of the exported query."""
    profiles: list[list[Cell]] = [*_choose_profiles(promotion, inputs), [None] * len(inputs)]
    cases = [Case(profile_id) for profile_id in range(len(profiles))]
    cases += [Case(0, item.index, cell) for item in inputs for cell in list_edge_cells(promotion, item)]
    results = _decide_rows(promotion, inputs, [case.list_cells(profiles) for case in cases])

    def quote_cell(cell: Cell) -> str:
        return "null" if cell is None else dialect.quote_text(format_cell(cell))

    def quote_result(value: Cell) -> str:
        return quote_double(value) if isinstance(value, float) else quote_cell(value)

    rows: list[list[Any]] = []
    for case, result in zip(cases, results, strict=True):
        expected = [quote_result(result[name]) for name in compared]
        for number_type in _list_number_types(case, profiles, inputs):
            change = [case.profile_id, case.column_index, quote_cell(case.cell), quote_cell(number_type)]
            rows.append([len(rows) + 1, *change, *expected])
    parameters = {
        "dialect": dialect,
        "sql": dialect.macros,
        "inputs": inputs,
        "compared": compared,
        "macros": load_decision_macros(),
    }
    parameters["numbers"] = [name for name in compared if DECIDED_SCHEMA.field(name).type == "double"]
    profile_rows = [[profile_id, *map(quote_cell, profile)] for profile_id, profile in enumerate(profiles)]
    return CheckParts(
        render_query(
            "model_sql/check_sources", profiles=profile_rows, cases=rows, number_types=_NUMBER_TYPES, **parameters
        ),
        [f"cutline_{number_type}_applicants" for number_type in _NUMBER_TYPES],
        render_query("model_sql/check_comparison", **parameters),
    )


def _choose_profiles(promotion: Promotion, inputs: Sequence[InputColumn]) -> list[list[Cell]]:
    """Return ordinary applicants from the lowest pd to the highest, after one of median pd. Few are referred."""
    rng, choices = np.random.default_rng(0), [list_ordinary_cells(promotion, item) for item in inputs]
    columns = [[cells[index] for index in rng.integers(len(cells), size=_CANDIDATE_COUNT)] for cells in choices]
    candidates = [list(row) for row in zip(*columns, strict=True)]
    results = _decide_rows(promotion, inputs, candidates)
    decided = [index for index, result in enumerate(results) if result["decision"] != "refer"]
    indexes = sorted(decided or range(len(results)), key=lambda index: results[index]["pd"] or 0)
    ranks = [len(indexes) // 2, *np.linspace(0, len(indexes) - 1, _PROFILE_COUNT).astype(int)]
    return [candidates[indexes[rank]] for rank in dict.fromkeys(ranks)]


def _decide_rows(
    promotion: Promotion, inputs: Sequence[InputColumn], rows: Sequence[Sequence[Cell]]
) -> list[dict[str, Any]]:
    """Parse and decide `rows` as `cutline score` does."""
    names, schema = [item.column.name for item in inputs], promotion.input_schema
    texts = [[None if cell is None else format_cell(cell) for cell in row] for row in rows]
    frame = pd.DataFrame(texts, columns=names, dtype="str")
    with open_batch(frame, schema, ReadOptions(decimal="point"), required=names) as batch:
        return [result for block in batch.rows for result in Decider(promotion)(block).to_pylist()]


def _list_number_types(case: Case, profiles: Sequence[Sequence[Cell]], inputs: Sequence[InputColumn]) -> Iterator[str]:
    """Yield each column type that holds the case's numbers exactly."""
    yield "text"
    if case.column_index and case.cell is not None and not isinstance(case.cell, float):
        if inputs[case.column_index - 1].is_boolean and case.cell in ("true", "false"):
            yield "double"
        return
    yield "double"
    numbers = (cell for cell in case.list_cells(profiles) if isinstance(cell, float))
    if all(abs(number) < 1e30 and float(str(np.float32(number))) == number for number in numbers):
        yield "float"
