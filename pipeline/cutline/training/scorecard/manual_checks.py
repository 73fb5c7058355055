"""Notices about manual bins that an automatic fit would not have made."""

from collections.abc import Mapping

import numpy as np

from cutline.common.formatting import format_list
from cutline.common.notices import Notice
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.predictors import Sample
from cutline.training.scorecard.cells import Cells
from cutline.training.scorecard.merging import compute_min_accounts


def check_manual_bins(recipe: ScorecardRecipe, cells: Mapping[str, Cells], sample: Sample) -> list[Notice]:
    notices = []
    for name, item in cells.items():
        if not item.is_manual:
            continue
        min_accounts, subject = compute_min_accounts(recipe, item), f'Model {recipe.name}, bins of "{name}"'
        if len(thin := np.flatnonzero(item.accounts[: item.ordinary_count] < min_accounts)):
            labels = item.bins.format_labels(sample.predictors[name])
            counts = format_list((f"bin {index + 1} has {item.accounts[index]:,.0f}" for index in thin), 4)
            message = f"{subject}: points rest on few train accounts ({counts}; the minimum is {min_accounts:,.0f})."
            values = tuple(labels[index] for index in thin)
            notices.append(Notice("thin_bin", message, model=recipe.name, columns=(name,), values=values))
        if item.is_ordered and (rule := _find_broken_rule(recipe, item)):
            rates = ", ".join(f"{rate:.1%}" for rate in item.bads[item.ordinary] / item.accounts[item.ordinary])
            effect = "Some neighbours share their points" if recipe.fit == "joint" else "The points do too"
            message = f"{subject}: the train bad rates ({rates}) break `{rule}`. {effect}. Merge bins to avoid this."
            notices.append(Notice("bin_breaks_shape", message, model=recipe.name, columns=(name,)))
    return notices


def _find_broken_rule(recipe: ScorecardRecipe, cells: Cells) -> str | None:
    signs = np.sign(np.diff(cells.bads[cells.ordinary] / cells.accounts[cells.ordinary]).round(9))
    signs = signs[signs != 0]
    if cells.trend:
        return "trend" if (signs != cells.trend).any() else None
    return f"shape: {recipe.shape}" if np.count_nonzero(np.diff(signs)) > (recipe.shape == "one_turn") else None
