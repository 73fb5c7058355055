"""The summary of a run, as rows and sentences. Every value is read from a public view."""

import json
from dataclasses import dataclass
from typing import Any

from cutline.common.formatting import (
    format_count,
    format_decimal,
    format_money,
    format_percent,
    format_plural,
    format_segment,
)
from cutline.common.identifiers import normalize_name
from cutline.common.notices import AUTOMATIC_CODES, INFORMATIONAL_CODES, format_notice
from cutline.common.templates import read_query
from cutline.warehouse.reader import Row, WarehouseReader
lazy from cutline.settings.policy import MONEY_POLICIES

_ACCEPTED_DIRECTION = {"higher_is_safer": "more", "higher_is_riskier": "less"}
_MONEY_FINDINGS = ("price_of_simplicity", "best_segment")


@dataclass(frozen=True)
class Summary:
    run_id: int
    settings: dict[str, Any]
    headline: Row
    models: list[Row]
    notices: list[Row]
    # The smallest and largest logistic models chosen from one path, if they differ.
    simplicity: Row | None
    best_segment: Row | None
    # Under placeholder economics, the champion's rows of `strategy` and `gain_sensitivity`.
    strategy: list[Row]
    gain_sensitivity: list[Row]
    # With `realised`, what is expected of train's goods, then of its bads.
    expected_rates: list[Row]

    @property
    def has_own_economics(self) -> bool:
        return bool(self.headline["has_own_economics"])

    def list_notices(self, severity: str) -> list[Row]:
        """Return the notices that ask for action, with what Cutline decided by itself first."""
        rows = (row for row in self.notices if row["severity"] == severity and row["code"] not in INFORMATIONAL_CODES)
        return sorted(rows, key=lambda row: [*AUTOMATIC_CODES, row["code"]].index(row["code"]))

    def format_notices(self, severity: str) -> list[str]:
        """Return the messages with their example cells, which the report must not show."""
        return [format_notice(row["message"], row["cell_values"]) for row in self.list_notices(severity)]

    @property
    def champion(self) -> Row:
        return next(model for model in self.models if model["is_champion"])

    @property
    def is_chosen_out_of_fold(self) -> bool:
        is_refitted = self.champion["chosen_on"] == "train" and self.headline["split"] != "train"
        return is_refitted or bool(self.settings.get("folds"))

    @property
    def selection_basis(self) -> str:
        return "train, out of fold" if self.is_chosen_out_of_fold else self.champion["chosen_on"]

    @property
    def accounts_label(self) -> str:
        """Such as "1,788 validation accounts"."""
        split = self.headline["split"]
        kind = "out-of-fold" if split == "train" and self.settings.get("folds") else split
        return f"{format_count(self.headline['accounts'])} {kind} accounts"

    @property
    def decision(self) -> str:
        headline = self.headline
        model = f"model {headline['model']} ({format_plural(headline['predictor_count'], 'predictor')})"
        if not self.has_own_economics:
            auc = format_decimal(self.champion["auc"])
            if len(self.models) == 1 or "model" in self.policy_settings:
                return f"M{model[1:]} has an AUC of {auc}."
            if self.is_chosen_out_of_fold and not self.settings.get("folds"):
                return f"M{model[1:]} ranks best in cross-validation, and has a validation AUC of {auc}."
            return f"M{model[1:]} ranks best, with an AUC of {auc}."
        if headline["net_uplift_per_1000"] > 0:
            return f"Use {model}, and accept {self._acceptance_rule}."
        return f"The champion is {model}, which would accept {self._acceptance_rule}."

    @property
    def own_policy(self) -> str | None:
        """What the headline's policy does, if it needs no economics and the summary has none."""
        headline = self.headline
        if self.has_own_economics or headline["policy"] in MONEY_POLICIES:
            return None
        return (
            f"Policy {headline['policy']} accepts {self._acceptance_rule}: {format_percent(headline['accept_rate'])} "
            f"of {headline['split']}, with a bad rate of {format_percent(headline['bad_rate'])}."
        )

    @property
    def policy_settings(self) -> dict[str, Any]:
        """Those of the headline's policy. A built-in one has none."""
        return self.settings["policies"].get(self.headline["policy"], {})

    @property
    def _acceptance_rule(self) -> str:
        policy = self.policy_settings
        parts = [format_plural(len(policy["rules"]), "rule")] if "rules" in policy else []
        parts += ["a limit"] if "limit" in policy else []
        return f"{self._cutoff_rule}, subject to {' and '.join(parts)}" if parts else self._cutoff_rule

    @property
    def _cutoff_rule(self) -> str:
        cutoff, score = self.headline["cutoff"], self.headline["cutoff_score"]
        if cutoff is None:
            return "each loan whose expected profit is not negative"
        if not 0 <= cutoff < 1:
            return "no one" if cutoff < 0 else "everyone"
        (recipe,) = (recipe for recipe in self.settings["models"] if recipe["name"] == self.headline["model"])
        direction = "more" if recipe["kind"] == "scorecard" else _ACCEPTED_DIRECTION.get(recipe.get("scale"))
        unscored_pd = self.headline["unscored_pd"]
        unscored_clause = ", or no score" if unscored_pd is not None and unscored_pd <= cutoff else ""
        rule = f"up to a pd of {format_percent(cutoff, 2)}"
        has_score = direction and score is not None
        return f"{rule} (a score of {score:g} or {direction}{unscored_clause})" if has_score else rule

    @property
    def uplift(self) -> str:
        headline = self.headline
        sentence = f"That is {format_money(headline['uplift_per_1000'], '+')} per 1,000 against accepting everyone"
        if headline["uplift_ci_lower"] is not None:
            lower, upper = headline["uplift_ci_lower"], headline["uplift_ci_upper"]
            sentence += f" (95% interval {format_money(lower)} to {format_money(upper)})"
            if lower < 0 < upper:
                sentence += ", which could be chance"
        if headline["data_cost_per_1000"]:
            sentence += f", before {format_money(headline['data_cost_per_1000'])} of data costs"
        return f"{sentence}."

    @property
    def economics(self) -> str:
        settings = self.settings
        if self.expected_rates:
            return self._realised_economics
        amount = f"column {settings['amount']}" if settings["amount"] else "1 for every loan"
        is_named_amount = normalize_name(settings["amount"] or "") == "amount"
        uses_amount = not is_named_amount and "amount" in f"{settings['gain']} {settings['loss']}".lower()
        sentence = (
            f"n accepted good earns {settings['gain']} and an accepted bad loses {settings['loss']}"
            f"{f', where amount is {amount}' if uses_amount else ''}."
        )
        if self.has_own_economics:
            return f"A{sentence}"
        return f"Money is an illustration until you set {self.headline['placeholders']}. For now, a{sentence}"

    @property
    def _realised_economics(self) -> str:
        settings = self.settings

        def format_formula(setting: str, row: Row) -> str:
            rate = abs(row["expected_rate"] or 0)
            fitted = f"{format_percent(rate)} of its amount" if settings["amount"] else format_money(rate)
            return fitted if row["is_fitted"] else settings[setting]

        gain, loss = map(format_formula, ("gain", "loss"), self.expected_rates, strict=True)
        cells = f" for each {' and '.join(settings['economics_by'])}" if settings["economics_by"] else ""
        fit = f", as fitted on train{cells}" if any(row["is_fitted"] for row in self.expected_rates) else ""
        return (
            f"Profit is the cash that the loans made: {settings['realised']}. "
            f"Decisions expect a good to earn {gain} and a bad to lose {loss}{fit}."
        )

    @property
    def price_of_simplicity(self) -> str | None:
        if not (pair := self.simplicity):
            return None
        gap, error = pair["gap_to_chosen_per_1000"], pair["gap_se"]
        caveat = ", which could be chance" if error and abs(gap) < 1.96 * error else ""
        sentence = (
            f"On {pair['split']}, {pair['predictor_count']} predictors ({pair['larger']}) earn "
            f"{format_money(abs(gap))} {'more' if gap > 0 else 'less'} per 1,000 than {pair['chosen_count']} "
            f"({pair['model']}), before data costs{caveat}."
        )
        if gap <= 0:
            return f"{sentence} That is no reason to keep the extra ones, even if they are free."
        price = format_money(pair["break_even_price"])
        return f"{sentence} The extra ones stop paying if each costs {price} per application."

    @property
    def segment(self) -> str | None:
        if not (best := self.best_segment) or not best["accept_rate"]:
            return None
        description = f" ({best['description']})" if best["description"] else ""
        name = f"{best['segmentation']} {format_segment(best['segment'])}{description}"
        change = best["profit_change_if_alone"]
        size_clause = " that is large enough to judge" if best["is_outdone"] else ""
        total = f"total profit on {best['split']}"
        effect = f"{'raise' if change > 0 else 'cut'} {total} by {format_money(abs(change))}, to"
        effect = effect if round(change, 6) else f"leave {total} at"
        return (
            f"The best segment{size_clause} is {name}, at {format_money(best['profit_per_1000'])} per 1,000"
            f"{', though it is too small to be sure' if best['is_small'] else ''}. Lending to it alone would "
            f"{effect} {format_money(best['profit'])}."
        )


def format_refer_rate(rate: float | None) -> str | None:
    """Return None if `rate` is 0 or NULL, and never round a positive rate to 0.0%."""
    if not rate:
        return None
    return "under 0.1%" if rate < 0.001 else format_percent(rate)


def describe_progress(batch: Row) -> str:
    """Describe the bads so far of a row of `batches` that has outcomes."""
    bads, expected = format_plural(batch["bads"], "accepted loan"), format_decimal(batch["expected_bads_to_date"], 1)
    if batch["is_judged_by_age"] and batch["outcomes_as_of"]:
        return f"By {batch['outcomes_as_of']}, {bads} had gone bad, against {expected} expected at that age."
    return f"So far {bads} went bad, against {expected} expected in their whole life."


def get_comparison_split(reader: WarehouseReader) -> str:
    return reader.fetch_rows(read_query("report/comparison_split"))[0]["split"]


def build_summary(reader: WarehouseReader) -> Summary:
    (run,) = reader.fetch_rows(read_query("report/latest_run"))
    (headline,) = reader.fetch_rows(read_query("report/headline"))
    models = reader.fetch_rows(read_query("report/model_comparison"))
    pair = best_segment = None
    strategy, sensitivity = [], []
    if headline["has_own_economics"]:
        pair, best_segment = (reader.fetch_row(read_query(f"report/{name}")) for name in _MONEY_FINDINGS)
    else:
        models.sort(key=lambda model: (not model["is_champion"], -(model["auc"] or 0)))
        champion = {"model": headline["model"], "split": headline["split"]}
        strategy = reader.fetch_view("strategy", "target_accept_rate", **champion)
        sensitivity = reader.fetch_view("gain_sensitivity", "gain_to_loss", **champion)
    return Summary(
        run["run_id"],
        json.loads(run["settings"]),
        headline,
        models,
        reader.fetch_rows(read_query("report/notices")),
        pair and pair | {"split": get_comparison_split(reader)},
        best_segment,
        strategy,
        sensitivity,
        reader.fetch_rows(read_query("report/expected_rates")),
    )
