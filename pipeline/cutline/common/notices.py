"""Notices: findings that are reported without stopping a command. Programs read the fields, never the message."""

from dataclasses import dataclass
from typing import Literal

from cutline.common.formatting import format_list

# The codes under each `topic` of the `notices` view. The int_*notices models declare those that SQL raises.
_CODES_BY_TOPIC = {
    "bins": ["bin_breaks_shape", "thin_bin", "unlisted_categories"],
    "borrowers": ["borrowers_grouped"],
    "clusters": ["no_clusters", "cluster_diagnostics"],
    "declines": ["declined_kinds"],
    "economics": ["cash_missing", "placeholder_economics"],
    "file": ["ambiguous_number", "columns_absent", "no_header", "rows_skipped", "sheet_selected"],
    "imported score": ["imported_score_missing", "imported_score_flat"],
    "joins": ["rows_lost", "rows_repeated", "rows_unmatched"],
    "ledger": ["ledger_coverage", "ledger_labels"],
    "leak": ["leak_suspected"],
    "left out": ["predictors_excluded", "protected_excluded"],
    "no validation": ["no_validation"],
    "outcomes": ["open_vintages", "status_absent", "status_unmapped"],
    "redundancy": ["redundant_terms"],
    "rules": ["column_hidden"],
    "sample": ["train_sampled"],
    "sampling": ["model_sampled"],
    "selection": ["selection_target_missed", "wrong_sign"],
    "separation": ["separation"],
    "values": [
        "ambiguous_date",
        "codes_detected",
        "letter_codes",
        "percentages",
        "quoted_digits",
        "unknown_category",
        "unreadable_values",
    ],
    "special codes": ["special_codes"],
    "where": ["rows_filtered", "outside_population"],
}
TOPICS = frozendict({code: topic for topic, codes in _CODES_BY_TOPIC.items() for code in codes})
# Notes that ask for nothing, or that the summary states in other words. Only the `notices` view shows them.
INFORMATIONAL_CODES = frozenset(
    {"cluster_diagnostics", "letter_codes", "model_sampled", "placeholder_economics", "redundant_terms"}
)
# Notes about rules and about what Cutline decided by itself, in the order in which the summary shows them first.
AUTOMATIC_CODES = (
    "rule_never_fires",
    "rule_is_null",
    "column_hidden",
    "declined_kinds",
    "ledger_labels",
    "rows_lost",
    "protected_excluded",
    "borrowers_grouped",
    "predictors_excluded",
    "special_codes",
    "separation",
)
type Severity = Literal["warning", "note"]


@dataclass(frozen=True)
class Notice:
    """One row of the `notices` view. A warning affects whether the headline can be trusted."""

    code: str  # a key of TOPICS
    message: str  # contains no cell of the input
    severity: Severity = "note"
    model: str | None = None
    columns: tuple[str, ...] = ()
    values: tuple[str, ...] = ()  # example cells, which may identify a borrower

    @property
    def topic(self) -> str:
        return TOPICS[self.code]

    @property
    def formatted_values(self) -> str | None:
        return format_list((f'"{value}"' for value in self.values), 4) or None


def format_notice(message: str, formatted_values: str | None) -> str:
    """Return the message with its example cells, for the terminal."""
    return f"{message} Found: {formatted_values}." if formatted_values else message
