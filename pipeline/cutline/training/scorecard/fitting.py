"""Fitting of a scorecard: cells, their log-odds, bins, selection, and points."""

from collections.abc import Mapping
from dataclasses import dataclass

from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column
from cutline.common.notices import Notice
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.bins import sum_by_index
from cutline.training.logistic.design import Design
from cutline.training.logistic.estimates import Fit
from cutline.training.logistic.fitting import build_coefficient_rows
from cutline.training.logistic.newton import NewtonSolver
from cutline.training.logistic.selection import check_term_count
from cutline.training.model import FitResult, Rows
from cutline.training.options import resolve_columns
from cutline.training.predictors import FloatArray, Sample
from cutline.training.scorecard.binned import BinnedPredictor
from cutline.training.scorecard.cells import Cells, build_cells
from cutline.training.scorecard.curves import CurveFitter
from cutline.training.scorecard.joint import JointFit
from cutline.training.scorecard.manual_checks import check_manual_bins
from cutline.training.scorecard.merging import Merged, is_flat, merge_cells
from cutline.training.scorecard.model import ScorecardModel
from cutline.training.scorecard.points import build_card_rows, override_points, scale_to_points
from cutline.training.scorecard.selection import CardSelection


@dataclass(frozen=True)
class SelectedCard:
    """The mappings have the selected predictors."""

    binned: dict[str, BinnedPredictor]
    effects: dict[str, FloatArray]  # log-odds of bad, by bin
    removals: Rows
    notices: list[Notice]


def fit_scorecard(recipe: ScorecardRecipe, sample: Sample) -> FitResult:
    check_term_count(dict.fromkeys(sample.predictors, 1))
    if not sample.weight.all():
        sample = sample.select_rows(sample.weight > 0)
    keep = {find_column(name, sample.predictors, "keep") for name in recipe.keep}
    keep.update(resolve_columns(recipe.points, sample, "points"))
    cells = build_cells(recipe, sample)
    card = (_fit_jointly if recipe.fit == "joint" else _fit_on_woe)(recipe, sample, cells, keep)
    unadjusted = scale_to_points(recipe, sample, card.binned, card.effects)
    model = override_points(unadjusted, recipe)
    tables, notices = describe_card(recipe, sample, model, card.binned)
    notices += check_manual_bins(recipe, {name: cells[name] for name in card.binned}, sample)
    if reversed_names := [name for name, item in card.binned.items() if item.is_contradicted_by(card.effects[name])]:
        message = (
            f"Model {recipe.name} gives more points to the riskier bins of {format_list(reversed_names)}: "
            "given the other predictors the sign is wrong, but `keep` prevents removal."
        )
        notices.append(Notice("wrong_sign", message, model=recipe.name, columns=tuple(reversed_names)))
    steps = [row | {"step": n, "predictor_count": len(cells) - n} for n, row in enumerate(card.removals, 1)]
    return FitResult(
        model,
        tables | {"selection_steps": steps},
        card.notices + notices,
        unadjusted=unadjusted if recipe.points else None,
    )


def describe_card(
    recipe: ScorecardRecipe, sample: Sample, model: ScorecardModel, binned: Mapping[str, BinnedPredictor]
) -> tuple[dict[str, Rows], list[Notice]]:
    """Return the rows of `scorecard` and `coefficients`, and the notices of the regression behind the latter."""
    terms = {name: -item.woe if recipe.fit == "woe" else model.get_bin_effects(name) for name, item in binned.items()}
    design = _build_design(sample, {name: terms[name].take(item.index) for name, item in binned.items()})
    fit = NewtonSolver(design).fit_predictors(binned)
    rows, notices = build_coefficient_rows(design, fit, {name: [name] for name in binned}, recipe.name)
    return {"coefficients": rows, "scorecard": build_card_rows(model, binned)}, notices


def _fit_jointly(recipe: ScorecardRecipe, sample: Sample, cells: Mapping[str, Cells], keep: set[str]) -> SelectedCard:
    joint, names, removals = JointFit(recipe, sample, cells, keep), list(cells), list[dict[str, object]]()

    def remove_predictors(reasons: Mapping[str, str]) -> bool:
        removed = [name for name in reasons if name not in keep][: len(names) - 1]
        for name in removed:
            names.remove(name)
            removals.append({"removed": name, "reason": reasons[name]})
        return bool(removed)

    remove_predictors(dict.fromkeys(joint.list_contradicted(), "wrong sign"))
    design = _build_design(sample, {name: joint.merged[name].effects.take(cells[name].index) for name in names})
    selection = CardSelection(design, keep, {name: joint.curves[name].df for name in names})
    fit, notices = selection.select_fit(recipe.select, recipe.name)
    names[:], removals[len(removals) :] = fit.names, selection.list_removals(fit)
    del selection, design  # the largest objects in memory
    while True:
        joint.refit_predictors(names)
        reasons = {n: "no points" for n in names if recipe.select.stay and is_flat(recipe, joint.merged[n].effects)}
        if not remove_predictors(reasons | dict.fromkeys(joint.list_contradicted(), "wrong sign")):
            break
    binned = {name: _count_bins(cells[name], joint.merged[name]) for name in names}
    return SelectedCard(binned, {name: joint.merged[name].bin_effects for name in names}, removals, notices)


def _fit_on_woe(recipe: ScorecardRecipe, sample: Sample, cells: Mapping[str, Cells], keep: set[str]) -> SelectedCard:
    binned, df = {}, {}
    for name, item in cells.items():
        curve = CurveFitter(item).fit_alone()
        binned[name], df[name] = _count_bins(item, merge_cells(recipe, item, curve.effects, curve.precision)), curve.df
    design = _build_design(sample, {name: (-item.woe).take(item.index) for name, item in binned.items()})
    selection = CardSelection(design, keep, df)
    fit, notices = selection.select_fit(recipe.select, recipe.name)
    removals = selection.list_removals(fit)
    while True:
        effects = _multiply_woe(design, fit, binned)
        removed = next((name for name in fit.names if name not in keep and is_flat(recipe, effects[name])), None)
        if not (removed and recipe.select.stay and len(fit.names) > 1):
            return SelectedCard({name: binned[name] for name in fit.names}, effects, removals, notices)
        fit = selection.solver.fit_predictors((name for name in fit.names if name != removed), fit)
        removals.append({"removed": removed, "reason": "no points"})


def _multiply_woe(design: Design, fit: Fit, binned: Mapping[str, BinnedPredictor]) -> dict[str, FloatArray]:
    beta = design.unscale_coefficients(fit.beta)
    return {name: -binned[name].woe * beta[design.terms[name][0]] for name in fit.names}


def _count_bins(cells: Cells, merged: Merged) -> BinnedPredictor:
    accounts, bads = (sum_by_index(merged.bin_of_cell, amounts) for amounts in (cells.accounts, cells.bads))
    return BinnedPredictor(merged.bins, merged.bin_of_cell.astype(cells.index.dtype).take(cells.index), accounts, bads)


def _build_design(sample: Sample, columns: Mapping[str, FloatArray]) -> Design:
    return Design({name: [values] for name, values in columns.items()}, sample.is_bad, sample.weight)
