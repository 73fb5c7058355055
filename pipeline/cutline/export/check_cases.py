"""Made-up values for each input of a promotion: ordinary ones, and those on which engines tend to differ."""

import math
import unicodedata
from collections.abc import Iterator

import numpy as np
import sqlglot
from sqlglot import exp

from cutline.dataset.flag_inputs import describe_inputs
from cutline.decisions.promotion import Promotion
from cutline.export.sql_inputs import InputColumn
from cutline.ingest.schema import DerivedColumn
from cutline.runner.expressions import BoundExpression
from cutline.training.boosting.model import BoostingModel
from cutline.training.predictors import Predictor
from cutline.training.scorecard.model import ScorecardModel

type Cell = float | str | None

MAX_THRESHOLDS = 8
_UNSEEN = "made-up category"
_ORDINARY_DATES = ("1999-01-15", "2023-12-31", "2024-02-29", "2025-06-01")
_EDGE_DATES = ("2000-02-29", "2023-02-29", "2100-03-01", "2024-13-01", "2024-03-01 23:59:59")


def list_ordinary_cells(promotion: Promotion, item: InputColumn) -> list[Cell]:
    """Return values within training's range. Numbers have at most 5 digits, so that a float holds them."""
    column, predictor = item.column, _find_predictor(promotion, item)
    if column.type == "date":
        return [*_ORDINARY_DATES]
    if predictor and predictor.levels:
        return [level if column.type == "text" else float(level) for level in predictor.levels]
    texts, numbers = _list_literals(promotion, column.name)
    if column.type == "text":
        return [*column.levels, *texts] or [_UNSEEN]
    if predictor:
        values = np.interp(np.linspace(0.2, 1.8, 9), [0, 1, 2], [predictor.low, predictor.median, predictor.high])
        return [float(f"{value:.5g}") for value in values]
    return [0.25, 12.0, 1000.0, 12345.0, *(float(f"{number + step:.5g}") for number in numbers for step in (-1, 0, 1))]


def list_edge_cells(promotion: Promotion, item: InputColumn) -> list[Cell]:
    column, predictor = item.column, _find_predictor(promotion, item)
    texts, numbers = _list_literals(promotion, column.name)
    cells: list[Cell] = [None, "", "N/A", _UNSEEN, *item.rules.added]
    if column.type == "text":
        categories = [*(predictor.levels if predictor else column.levels), *texts]
        cells += [variant for category in categories for variant in _list_spellings(category)]
    elif column.type == "number":
        cells += ["inf", "-Infinity", " 1 ", 0.0, -1.0, 1e12, *item.missing_codes]
        cells += ["0.5%", "38%", 0.38] if column.percent else []
        cells += [variant for code in column.letter_codes for variant in (code, f" {code.swapcase()} ")]
        for value in filter(math.isfinite, [*numbers, *(_list_boundaries(promotion, predictor) if predictor else ())]):
            step = max(abs(value) * 1e-15, 1e-15)
            cells += [value - step, value, value + step]
    else:
        cells += _EDGE_DATES
    return list(dict.fromkeys(cells))


def _find_predictor(promotion: Promotion, item: InputColumn) -> Predictor | None:
    return next((predictor for predictor in promotion.model.predictors if predictor.name == item.column.name), None)


def _list_spellings(category: str) -> Iterator[str]:
    decomposed = unicodedata.normalize("NFD", category)
    yield from (category, category.upper(), category.lower(), category.swapcase(), decomposed)
    yield from (f" {category}  ", f"\t{category}\u00a0", category.replace(" ", "\u00a0"))
    yield "".join(character for character in decomposed if not unicodedata.combining(character))
    if category.isdigit():
        yield from (f"{category}.0", f"0{category}")


def _list_boundaries(promotion: Promotion, predictor: Predictor) -> list[float]:
    """Return each number at which the predictor's points or flags change."""
    if predictor.type == "category":
        return [float(level) for level in predictor.levels]
    inputs = describe_inputs([predictor], promotion.input_schema, (), is_strict=promotion.is_strict)
    values = [float(inputs["predictors"][0][bound]) for bound in ("min_value", "max_value")]
    values += [*predictor.special_codes, *(end for ends in predictor.unfilled_ranges for end in ends)]
    if isinstance(model := promotion.model, ScorecardModel):
        bins = model.characteristics[predictor.name].bins
        values += [*bins.cuts, *(code for code in bins.special_codes if code not in predictor.code_labels)]
    elif isinstance(model, BoostingModel):
        values += model.list_thresholds(predictor.name)[:MAX_THRESHOLDS]
    return values


def _list_literals(promotion: Promotion, name: str) -> tuple[list[str], list[float]]:
    """Return the texts and the numbers that `derive`, gain, loss, `where` or the policy compares with column `name`."""
    literals: list[exp.Literal] = []
    expressions: list[BoundExpression | DerivedColumn] = [promotion.gain, promotion.loss, *promotion.population]
    expressions += [*promotion.policy.expressions, *promotion.declined_kinds, *promotion.input_schema.derived]
    for expression in expressions:
        columns = sqlglot.parse_one(expression.sql, "duckdb").find_all(exp.Column) if name in expression.columns else ()
        for column in columns:
            if column.name == name and (comparison := column.find_ancestor(exp.Predicate, exp.Case)):
                literals += comparison.find_all(exp.Literal)
    texts = [literal.name for literal in literals if literal.is_string]
    return texts, [float(literal.name) for literal in literals if not literal.is_string]
