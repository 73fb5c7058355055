"""The points tables that recipes name in `card`."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from cutline.common.errors import CutlineError
from cutline.common.formatting import FORMULA_PREFIX, format_list
from cutline.common.identifiers import normalize_name
from cutline.dataset.columns import find_typed_column
from cutline.dataset.sampling import TrainRows
from cutline.ingest.schema import InputSchema
from cutline.ingest.sources import hash_sources, list_files
from cutline.settings.project import Project
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.predictors import Sample, build_sample, to_labels
lazy from cutline.ingest.readers.small_table import read_small_table
lazy from cutline.training.scorecard.bin_labels import parse_group_label
lazy from cutline.training.scorecard.card_table import CardRow
lazy from cutline.training.scorecard.loaded import LoadedCard
lazy from cutline.training.scorecard.manual import parse_number


def list_card_paths(project: Project) -> dict[str, Path]:
    """Return the file of each model that has a `card`."""
    recipes = (recipe for recipe in project.recipes if isinstance(recipe, ScorecardRecipe))
    return {recipe.name: project.directory / Path(recipe.card).expanduser() for recipe in recipes if recipe.card}


def add_card_hashes(project: Project, input_hash: str) -> str:
    paths = list(list_card_paths(project).values())
    return hashlib.sha256((input_hash + hash_sources(paths)).encode()).hexdigest() if paths else input_hash


def read_card_file(path: Path, model: str, schema: InputSchema) -> dict[str, list[CardRow]]:
    """Return the rows by predictor, in the input's spelling. An empty `predictor` continues the one above it."""
    path = list_files(path)[0]
    records = read_small_table(path, ("predictor", "bin", "points"))
    if len(models := dict.fromkeys(cells["model"] for _, cells in records if cells.get("model"))) > 1:
        records = [(line, cells) for line, cells in records if normalize_name(cells["model"]) == normalize_name(model)]
        if not records:
            raise CutlineError(f"{path.name} has the cards of {format_list(models)}. Keep the rows of one.")
    card, predictor = defaultdict(list), ""
    for line, cells in records:
        # A CSV export puts a quote before text that a spreadsheet would run as a formula.
        name, label = (re.sub(f"^'(?={FORMULA_PREFIX})", "", cells[key]) for key in ("predictor", "bin"))
        location = f"{path.name}, line {line}"
        predictor = find_typed_column(name or predictor, schema, location, "number", "text")
        points = parse_number(re.sub(r",(?=\d{1,2}$|\d{4,}$)", ".", cells["points"].replace("\N{MINUS SIGN}", "-")))
        row = CardRow(location, predictor, label, points or 0.0)
        if not label:
            row.refuse("has no label. Fill in `bin`, or remove the row.")
        if points is None:
            row.refuse(f'has the points "{cells["points"]}". Give a number, such as 42 or -3.5.')
        card[predictor].append(row)
    if not card:
        raise CutlineError(f"{path.name} has no row below its header.")
    return dict(card)


def encode_card(card: dict[str, list[CardRow]], rows: TrainRows, sample: Sample, codes: Collection[str]) -> LoadedCard:
    """Encode the categories again, since a card can list some that are too rare for `sample`.

    `codes` are the numeric columns that count as categories.
    """
    sample = sample.select_columns(card)
    columns = {name: to_labels(rows.columns[name]) for name, p in sample.predictors.items() if p.type == "category"}
    if columns:
        exact = build_sample(pa.table(columns), rows.is_bad, rows.weight, rows.draw, order=rows.order, min_level_rows=1)
        sample = replace(
            sample, predictors={**sample.predictors, **exact.predictors}, columns={**sample.columns, **exact.columns}
        )
    for name in columns:
        # optbinning writes this row for every predictor.
        if "Special" not in sample.predictors[name].levels:
            card = card | {name: [row for row in card[name] if row.label != "Special"] or card[name]}
        for row in card[name] if name in codes else ():
            if None in map(parse_number, parse_group_label(row.label).values):
                row.refuse("must list numbers, as the column has numeric codes.")
    return LoadedCard(card, sample)
