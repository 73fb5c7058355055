"""Masks the literals by which a setting's SQL may name a borrower, before the setting enters the history."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

lazy from sqlglot import exp

from cutline.common.identifiers import normalize_name
from cutline.common.templates import read_query
from cutline.runner.expressions import parse_expression
from cutline.settings.schema import EXPRESSION_SETTINGS
from cutline.warehouse.reader import WarehouseReader
lazy from cutline.ingest.profile import MIN_GROUP_ROWS

MASK = "…"
MAX_SHARED_VALUES = 60


@dataclass(frozen=True)
class Redactor:
    """Judges a literal by its position in the syntax tree and by the columns beside it, never by its value."""

    shared_columns: frozenset[str]  # with few values, such as a region. All names are normalized.
    identifying_columns: frozenset[str]  # the id, and the text columns that are not shared

    @classmethod
    def from_warehouse(cls, reader: WarehouseReader, id_column: str | None) -> Self:
        rows = reader.fetch_rows(read_query("warehouse/classify_columns"), MAX_SHARED_VALUES, MIN_GROUP_ROWS)
        ids = {normalize_name(id_column)} if id_column else set()
        shared = {normalize_name(row["column_name"]) for row in rows if row["is_shared"]} - ids
        shared |= {"grade"} - {normalize_name(row["column_name"]) for row in rows}  # in a rule, one of `grades`
        texts = {normalize_name(row["column_name"]) for row in rows if row["type"] == "text"}
        return cls(frozenset(shared), frozenset(ids | (texts - shared)))

    def redact_settings(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        texts = {name: self.redact_expression(settings[name]) for name in EXPRESSION_SETTINGS if settings.get(name)}
        derive = {name: self.redact_expression(text) for name, text in settings.get("derive", {}).items()}
        sources = {name: _mask_query(source) for name, source in settings.get("sources", {}).items()}
        policies = {name: self._redact_policy(policy) for name, policy in settings.get("policies", {}).items()}
        groups = {"derive": derive, "sources": sources, "repayments": _mask_query(settings.get("repayments") or {})}
        groups["policies"] = policies
        return _mask_query(settings) | texts | {name: group for name, group in groups.items() if group}

    def _redact_policy(self, policy: Mapping[str, Any]) -> dict[str, Any]:
        redacted = dict(policy)
        if "rules" in policy:
            redacted["rules"] = [rule | {"when": self.redact_expression(rule["when"])} for rule in policy["rules"]]
        if "limit" in policy:
            redacted["limit"] = self.redact_expression(policy["limit"])
        return redacted

    def redact_expression(self, text: str) -> str:
        """Return `text` itself, or else its SQL without comments and with MASK for each private literal."""
        tree = parse_expression(text, "expression")
        literals = tree.find_all(exp.Literal, exp.RawString, exp.ByteString, exp.HexString, exp.National, exp.Heredoc)
        private = [literal for literal in literals if self._is_private(literal)]
        if not private and not any(node.comments for node in tree.walk()):
            return text
        for literal in private:
            literal.replace(exp.Literal.string(MASK))
        return tree.sql("duckdb", comments=False)

    def is_private_condition(self, text: str) -> bool:
        """Return whether storing the condition `text`, with the spellings that it needs, could identify a borrower."""
        columns = _list_names(parse_expression(text, "where"))
        return bool(columns & self.identifying_columns) or self.redact_expression(text) != text

    def _is_private(self, literal: exp.Expr) -> bool:
        if literal.is_number and literal.arg_key in ("true", "false", "default"):
            return False  # the result of a `case` branch
        scope, columns = _find_scope(literal)
        if columns <= self.shared_columns:
            return False
        if columns & self.identifying_columns:
            return True
        # Beside an amount or a date, a threshold or a factor is public. A test for equality selects accounts.
        if comparison := literal.find_ancestor(exp.Predicate):
            return not isinstance(comparison, exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Between)
        return not literal.is_number or isinstance(scope, exp.Case) or bool(literal.find_ancestor(exp.Array))


def _mask_query(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A query's columns need not be the book's, so none of its literals can be judged."""
    return {**settings, "query": MASK} if settings.get("query") else dict(settings)


def _find_scope(literal: exp.Expr) -> tuple[exp.Expr, set[str]]:
    """Return the smallest expression around `literal` that reads columns, and their normalized names."""
    scope = literal
    while scope.parent and not scope.find(exp.Column):
        is_case_value = scope.arg_key == "this" and isinstance(scope.parent, exp.If)
        scope = scope.parent
        if is_case_value and isinstance(case := scope.parent, exp.Case) and case.this:
            return case, _list_names(case.this)
    return scope, _list_names(scope)


def _list_names(tree: exp.Expr) -> set[str]:
    return {normalize_name(".".join(part.name for part in column.parts)) for column in tree.find_all(exp.Column)}
