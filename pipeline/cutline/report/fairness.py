"""The section on how often the policy accepts each protected group."""

from itertools import groupby

from cutline.common.formatting import format_decimal, format_list, format_percent, format_segment
from cutline.report.components import Columns, Section, Table
from cutline.report.context import ReportContext
from cutline.report.text import format_label, format_p_value, format_truncation, join_text
from cutline.warehouse.reader import Row

MAX_ATTRIBUTES, MAX_GROUPS, MAX_PROXIES = 8, 12, 3
MIN_ASSOCIATION = 0.05
_COLUMNS: Columns = [
    ("Group", "label", format_label),
    *("accounts", "accept_rate"),
    ("Impact ratio", "impact_ratio", lambda ratio: format_decimal(ratio, 2)),
    ("p", "p_value", format_p_value),
    "bad_rate",
    ("Mean pd", "mean_pd", format_percent),
]


def build_fairness_section(context: ReportContext) -> Section | None:
    if not (rows := context.fetch_champion_rows("fairness", "attribute, group_name", policy=context.policy)):
        return None
    groups = {attribute: list(members) for attribute, members in groupby(rows, lambda row: row["attribute"])}
    adverse = [attribute for attribute, members in groups.items() if any(row["is_adverse"] for row in members)]
    shown = sorted(groups, key=lambda attribute: attribute not in adverse)[:MAX_ATTRIBUTES]
    introduction = join_text(
        f"Under policy {context.policy},",
        f"the impact ratio is under 0.8 beyond chance for a group of {format_list(adverse)}."
        if adverse
        else "no group's impact ratio is under 0.8 beyond chance.",
        "The ratio is a group's acceptance rate over that of the most accepted group of some size.",
        "This is a screen, and no finding of legal compliance.",
        format_truncation(len(shown), len(groups), "columns", "fairness"),
    )
    tables = [_build_table(context, attribute, groups[attribute]) for attribute in shown]
    return Section(
        "fairness", "Who is turned away", ["fairness", "fairness_proxies"], context.split, introduction, tables
    )


def _build_table(context: ReportContext, attribute: str, groups: list[Row]) -> Table:
    def get_priority(row: Row) -> tuple[bool, bool, float]:
        return row["group_name"] != row["reference_group"], not row["is_adverse"], -row["accounts"]

    kept = sorted(groups, key=get_priority)[:MAX_GROUPS]
    rows = [
        row | {"label": format_segment(row["group_name"]), "is_highlighted": row["is_adverse"]}
        for row in groups
        if row in kept
    ]
    proxies = context.reader.fetch_view("fairness_proxies", "proxy_rank", model=context.champion, attribute=attribute)
    strongest = [
        f"{row['predictor']} ({row['association']:.2f})"
        for row in proxies[:MAX_PROXIES]
        if row["association"] >= MIN_ASSOCIATION
    ]
    note = join_text(
        f"The predictors that most stand in for it, by Cramér's V from 0 to 1: {format_list(strongest)}."
        if strongest
        else "No single predictor stands in for it.",
        format_truncation(len(rows), len(groups), "groups", "fairness"),
    )
    return Table(f"By {attribute}", _COLUMNS, rows, note, wide_only=("p_value", "mean_pd"))
