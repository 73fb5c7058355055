"""Screening of every input column for what must not reach a model by default, and the stops that follow from it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column, split_words
from cutline.dataset.inheritance import inherit_findings, list_later_columns
from cutline.dataset.leak_detection import find_leaks, is_later_event
from cutline.dataset.numeric_labels import are_periods, get_integers, is_numeric_date, is_numeric_identifier
from cutline.dataset.protected import classify_protected
from cutline.dataset.sampling import fetch_class_rows
from cutline.dataset.screening import IDENTIFIER, Exclusion, ExclusionCode, Exclusions, list_by_code
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.settings.schema import Settings
from cutline.settings.yaml_loader import format_yaml
from cutline.training.predictors import Array, Sample, build_sample

_WEIGHT_NAME = re.compile(r"(\w+ )?(weights?|wgt|wght|wt|freq)( \w+)?|w|sampleweight")


def screen_columns(
    engine: Engine, settings: Settings, schema: InputSchema, bad_rate: float, skipped: Collection[str]
) -> Exclusions:
    """Return what is wrong with each column that is not `skipped`, judged on a small sample of train."""
    if not schema.derived:
        return _screen_sample(engine, settings, schema, bad_rate, skipped)
    screened = schema.list_ancestors(name for name in schema.types if name not in skipped)
    findings = _screen_sample(engine, settings, schema, bad_rate, schema.types.keys() - screened)
    return {name: item for name, item in inherit_findings(findings, settings, schema).items() if name not in skipped}


def _screen_sample(
    engine: Engine, settings: Settings, schema: InputSchema, bad_rate: float, skipped: Collection[str]
) -> Exclusions:
    types, date = schema.types, settings.date and find_column(settings.date, schema.types, "date")
    rows = fetch_class_rows(engine, schema, [name for name in types if name not in skipped or name == date])
    if not rows.columns.num_columns or rows.is_bad.min() == rows.is_bad.max():
        return {}
    sample = build_sample(rows.columns, rows.is_bad, rows.weight, rows.draw, ordinary=types, order=rows.order)
    dates = {name: values for name, values in sample.columns.items() if types[name] == "date"}
    sample = sample.select_columns(name for name in sample.columns if name != date)
    findings = _find_numeric_labels(sample, dates, [rows.sorted_row_ids, *dates.values()])

    # An identifier's value reflects the order of the file, so only its absence can reveal the outcome.
    presence = {
        name: np.isnan(sample.columns[name]) * 1.0 for name, finding in findings.items() if finding is IDENTIFIER
    }
    leaks = find_leaks(replace(sample, columns={**sample.columns, **presence}), bad_rate)
    for name in dates.keys() - leaks.keys() if date else ():
        if is_later_event(name, dates[name], dates[str(date)]):
            leaks[name] = Exclusion(ExclusionCode.LEAK, f"a leak: its dates fall after {date}")
    for name in sample.columns:
        if not settings.weight and types[name] == "number" and _is_weight(name, sample, name in leaks):
            leaks[name] = Exclusion(ExclusionCode.WEIGHT, "a sampling weight")
    return findings | _find_protected(settings, schema, sample) | leaks


def check_undeclared_weight(findings: Exclusions, declared: Collection[str]) -> None:
    """`declared` columns have another role, or are excluded or listed as predictors."""
    if undeclared := [name for name in list_by_code(findings, ExclusionCode.WEIGHT) if name not in declared]:
        name = undeclared[0]
        raise CutlineError(
            f'Column "{name}" looks like a sampling weight, and without it every rate and profit would be wrong. '
            f"Add --weight {format_yaml(name)}, or this line to cutline.yml:\n\nweight: {format_yaml(name)}\n\n"
            "If it is not a weight, list it under `exclude`."
        )


def build_leak_error(cause: str, pool: Sequence[str], schema: InputSchema) -> CutlineError:
    """Return the error for a file that was cut after the outcome, with a `predictors` setting to start from."""
    later_columns = list_later_columns(schema)
    suggested, later = ([name for name in pool if (name in later_columns) is is_later] for is_later in (False, True))
    omitted = f"\nThat omits names that suggest a later date: {format_list(later, 30)}." if later else ""
    return CutlineError(
        f"{cause}\nOther columns may then reveal it too, so Cutline does not choose the predictors. Add this line to "
        f"cutline.yml. Remove each column that is not known at application, and add any above that is:\n\n"
        f"predictors: [{', '.join(map(format_yaml, suggested))}]\n{omitted}".rstrip()
    )


def _find_numeric_labels(sample: Sample, dates: Collection[str], clocks: Sequence[Array]) -> Exclusions:
    findings = {}
    for name, values in sample.columns.items():
        if are_periods(sample.predictors[name].levels):
            findings[name] = Exclusion(ExclusionCode.DATE, "a calendar period")
        if name in dates or sample.predictors[name].type != "number" or (integers := get_integers(values)) is None:
            continue
        if is_numeric_date(name, integers):
            findings[name] = Exclusion(ExclusionCode.DATE, "a date held as a number")
        elif is_numeric_identifier(name, integers, values, clocks):
            findings[name] = IDENTIFIER
    return findings


def _find_protected(settings: Settings, schema: InputSchema, sample: Sample) -> Exclusions:
    kinds = {name: classify_protected(predictor, sample.columns[name]) for name, predictor in sample.predictors.items()}
    kinds |= {find_column(name, schema.types, "protected"): "listed in `protected`" for name in settings.protected}
    allowed = {find_column(name, schema.types, "allow_protected") for name in settings.allow_protected}
    return {
        name: Exclusion(ExclusionCode.PROTECTED, f"protected: {kind}")
        for name, kind in kinds.items()
        if kind and name not in allowed
    }


def _is_weight(name: str, sample: Sample, reveals_outcome: bool) -> bool:
    """A weight is positive, and follows the outcome because the sampling did."""
    values, words = sample.columns[name], " ".join(split_words(name))
    if not (values > 0).all() or values.min() == values.max():
        return False
    bads, goods = values[sample.is_bad == 1], values[sample.is_bad == 0]
    if _WEIGHT_NAME.fullmatch(words):
        return reveals_outcome or "sampl" in words or bads.min() == bads.max()
    return bool((bads == 1).all() and (goods == goods[0]).all() and goods[0] % 1)
