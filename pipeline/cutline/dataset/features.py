"""Selection of the columns that each model may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column
from cutline.common.notices import Notice
from cutline.dataset import screening
from cutline.dataset.accounts import Book
from cutline.dataset.card_files import encode_card, list_card_paths, read_card_file
from cutline.dataset.columns import find_typed_column, list_money_columns
from cutline.dataset.guards import build_leak_error, check_undeclared_weight, screen_columns
from cutline.dataset.inheritance import list_outcome_relatives
from cutline.dataset.realised import check_cash_predictors
from cutline.dataset.sampling import TrainRows, fetch_train_rows
from cutline.dataset.screening import Exclusion, ExclusionCode, Exclusions, format_exclusions, report_exclusions
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import InputSchema
from cutline.settings.project import Project
from cutline.settings.recipes import ImportedRecipe
from cutline.settings.schema import Settings
from cutline.training.predictors import Array, Sample, build_sample, to_labels
from cutline.training.special_codes import describe_special_codes
lazy from cutline.training.scorecard.card_table import CardRow
lazy from cutline.training.scorecard.loaded import LoadedCard


@dataclass(frozen=True)
class ListedColumns:
    """The columns that the settings and recipes name, in the input's spelling."""

    predictors: list[str] | None
    by_recipe: dict[str, list[str]]  # of the trained recipes that list their own
    imported: dict[str, list[str]]
    cards: dict[str, dict[str, list[CardRow]]]  # their predictors are in `by_recipe` too
    cluster_on: list[str] | None
    numeric: list[str]

    @property
    def trusted(self) -> set[str]:
        """The user vouches for these, so they stay even if they look protected, or like identifiers or leaks."""
        return {*(self.predictors or []), *(*names for names in self.by_recipe.values())}


@dataclass(frozen=True)
class Features:
    sample: Sample
    row_ids: Array  # of the sample's rows
    pool: list[str]  # the predictors of a recipe that lists none
    by_model: dict[str, list[str]]
    cluster_on: list[str] | None
    exclusions: Exclusions  # of the columns that no model is offered
    notices: list[Notice]
    schema: InputSchema
    cards: dict[str, LoadedCard]

    def filter_notices(self, notices: Sequence[Notice]) -> list[Notice]:
        """Drop a notice about quoted digits if no model is offered any of its columns."""
        return [n for n in notices if n.code != "quoted_digits" or not self.exclusions.keys() >= set(n.columns)]

    def describe_predictors(self, schema: InputSchema) -> list[Row]:
        """Return the rows of `raw.predictors`."""
        types = {name: "category" if type == "text" else type for name, type in schema.types.items()}
        types |= {name: predictor.type for name, predictor in self.sample.predictors.items()}
        reasons = {name: {"reason": e.reason, "reason_code": e.code} for name, e in self.exclusions.items()}
        rows = ({"predictor": name, "type": type, "is_used": name not in reasons} for name, type in types.items())
        return [row | reasons.get(str(row["predictor"]), {}) for row in rows]


def select_features(engine: Engine, project: Project, schema: InputSchema, book: Book) -> Features:
    settings, listed = project.settings, _resolve_listed_columns(project, schema)
    roles, trusted = list_roles(settings, schema, book), listed.trusted
    named = {*trusted, *(listed.cluster_on or []), *(*names for names in listed.imported.values())}
    check_cash_predictors(settings, schema, named, "Remove them from `predictors`, `cluster_on` and the recipes.")
    findings = screen_columns(engine, settings, schema, book.train_bad_rate, roles.keys() - trusted)
    exclusions = _exclude_by_settings(settings, schema, listed.predictors, roles)
    amount = [find_column(settings.amount, schema.types, "amount")] if settings.amount else []
    excluded_names = screening.list_by_code(exclusions, ExclusionCode.EXCLUDED)
    check_undeclared_weight(findings, {*trusted, *amount, *excluded_names})

    leaks = {name: findings[name] for name in screening.list_by_code(findings, ExclusionCode.LEAK)}
    is_pool_trained = len(listed.by_recipe) + len(listed.imported) < len(project.recipes)
    needs_pool = is_pool_trained or (settings.clusters and not listed.cluster_on)
    # In a file that was cut after the outcome, only listed columns are safe, for the clusters too.
    allowed = listed.predictors or [name for name in schema.types if is_pool_trained or not leaks or name in trusted]
    pool = [name for name in allowed if name not in exclusions] if needs_pool else []
    guarded = {name: findings[name] for name in pool if name in findings and name not in (listed.predictors or [])}
    pool = [name for name in pool if name not in guarded]

    numeric = {*(*names for names in listed.imported.values()), *(listed.cluster_on or [])}
    fetched = [name for name in schema.types if name in {*pool, *trusted, *numeric}]
    rows, notices = fetch_train_rows(engine, book, schema, fetched, settings.max_train_rows)
    codes = {find_column(name, schema.types, "categorical") for name in settings.categorical} - numeric
    sample, unusable = _encode_rows(rows, codes, {*pool, *trusted}, listed)

    def drop_unusable(names: list[str]) -> list[str]:
        names = [name for name in names if name not in unusable]
        guarded.update(duplicates := screening.find_duplicates(sample.select_columns(names)))
        return [name for name in names if name not in duplicates]

    pool = drop_unusable(pool)
    if leaks and is_pool_trained and listed.predictors is None:
        raise build_leak_error(
            f"The file has columns that give the outcome away: {format_exclusions(leaks, 6)}.", pool, schema
        )
    own = {model: names if model in listed.cards else drop_unusable(names) for model, names in listed.by_recipe.items()}
    own |= listed.imported
    by_model = {recipe.name: own.get(recipe.name, pool) for recipe in project.recipes}
    screened = {name: exclusion for name in schema.types if (exclusion := (guarded | unusable).get(name))}
    for model in (model for model, names in by_model.items() if not names):
        excluded = {name: screened[name] for name in listed.by_recipe.get(model, screened) if name in screened}
        cause = f"Left out: {format_exclusions(excluded, 8)}" if excluded else "The file has no other column"
        raise CutlineError(f"Model {model} has no usable predictor. {cause}.")

    offered = {*names for names in by_model.values()}
    unused = dict.fromkeys(schema.types, Exclusion(ExclusionCode.UNUSED, "no model asks for it"))
    exclusions = {
        name: exclusion
        for name, exclusion in (unused | exclusions | findings | screened).items()
        if name not in offered
    }
    notices += report_exclusions({name: screened[name] for name in screened if name not in offered})
    notices += _report_listed_leaks(findings, [name for name in schema.types if name in trusted & offered])
    notices += describe_special_codes(sample.select_columns(name for name in sample.columns if name in offered))
    cards = {model: encode_card(card, rows, sample, codes) for model, card in listed.cards.items()}
    return Features(sample, rows.sorted_row_ids, pool, by_model, listed.cluster_on, exclusions, notices, schema, cards)


def list_roles(settings: Settings, schema: InputSchema, book: Book) -> dict[str, str]:
    """Return the role of each column that has one."""
    roles = (
        dict.fromkeys(book.borrower.columns, "the borrower") if book.borrower and book.borrower.is_identifier else {}
    )
    roles |= list_outcome_relatives(settings, schema)
    roles |= dict.fromkeys(list_money_columns(settings, schema, "realised"), "the realised cash")
    for setting in ("id", "weight", "date", "split_column", "target"):
        if name := getattr(settings, setting):
            roles[find_column(name, schema.types, setting)] = f"the {setting.replace('_', ' ')}"
    return roles


def _resolve_listed_columns(project: Project, schema: InputSchema) -> ListedColumns:
    settings = project.settings

    def resolve_columns(names: Sequence[str], setting: str, *allowed_types: str) -> list[str]:
        columns = [find_typed_column(name, schema, setting, *allowed_types or ("number", "text")) for name in names]
        if settings.target and find_column(settings.target, schema.types, "target") in columns:
            raise CutlineError(f'{setting}: "{settings.target}" is the target, so it cannot predict itself.')
        return list(dict.fromkeys(columns))

    cards = {model: read_card_file(path, model, schema) for model, path in list_card_paths(project).items()}
    imported, by_recipe = (
        {},
        {model: resolve_columns(list(card), f"model {model}, card") for model, card in cards.items()},
    )
    for recipe in project.recipes:
        if isinstance(recipe, ImportedRecipe):
            imported[recipe.name] = resolve_columns([recipe.column], f"model {recipe.name}", "number")
        elif recipe.predictors is not None:
            by_recipe[recipe.name] = resolve_columns(recipe.predictors, f"model {recipe.name}, predictors")
    predictors = None if settings.predictors is None else resolve_columns(settings.predictors, "predictors")
    cluster_on = None if settings.cluster_on is None else resolve_columns(settings.cluster_on, "cluster_on", "number")
    return ListedColumns(
        predictors, by_recipe, imported, cards, cluster_on, resolve_columns(settings.numeric, "numeric", "number")
    )


def _exclude_by_settings(
    settings: Settings, schema: InputSchema, listed: list[str] | None, roles: dict[str, str]
) -> Exclusions:
    not_listed = Exclusion(ExclusionCode.NOT_LISTED, "not listed in `predictors`")
    exclusions = {name: not_listed for name in schema.types if listed is not None and name not in listed}
    exclusions |= {c.name: Exclusion(ExclusionCode.DATE, "a date") for c in schema.columns if c.type == "date"}
    exclusions |= {name: Exclusion(ExclusionCode.ROLE, roles[name]) for name in roles.keys() - set(listed or [])}
    excluded = Exclusion(ExclusionCode.EXCLUDED, "excluded")
    return exclusions | {find_column(name, schema.types, "exclude"): excluded for name in settings.exclude}


def _encode_rows(
    rows: TrainRows, codes: set[str], candidates: set[str], listed: ListedColumns
) -> tuple[Sample, Exclusions]:
    """Return the sample, and the `candidates` that carry no usable information. `codes` are numeric categories."""
    columns, exclusions = {}, {}
    for name in rows.columns.column_names:
        column = to_labels(rows.columns[name]) if name in codes else rows.columns[name]
        exclusion = (
            screening.screen_text(column) if name in candidates and not pa.types.is_floating(column.type) else None
        )
        if exclusion and name not in listed.trusted:
            exclusions[name] = exclusion
        elif exclusion and len(column.unique()) > screening.MAX_CATEGORIES:
            raise CutlineError(f'Predictor "{name}" has over {screening.MAX_CATEGORIES:,} categories. Group them.')
        else:
            columns[name] = column
    sample = build_sample(
        pa.table(columns), rows.is_bad, rows.weight, rows.draw, ordinary=listed.numeric, order=rows.order
    )
    for name in candidates & sample.columns.keys():
        if exclusion := screening.screen_variation(sample.predictors[name], sample.columns[name]):
            exclusions[name] = exclusion
    return sample, exclusions


def _report_listed_leaks(findings: Exclusions, offered: list[str]) -> list[Notice]:
    revealing = screening.list_by_code(findings, ExclusionCode.LEAK, ExclusionCode.RECODED_TARGET, ExclusionCode.WEIGHT)
    if not (suspects := tuple(name for name in offered if name in revealing)):
        return []
    message = "A listed predictor separates bads from goods like a fact known only afterwards. Suspects: "
    return [Notice("leak_suspected", f"{message}{format_list(suspects, len(suspects))}.", "warning", columns=suspects)]
