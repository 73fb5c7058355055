"""Checks of what the joins in sql/prepare/ did to the rows: ids that they repeated, and rows that they lost."""

from collections.abc import Iterator, Mapping
from functools import partial

import sqlglot
from sqlglot import exp

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import format_list, format_plural
from cutline.common.identifiers import normalize_name, quote_identifier
from cutline.common.notices import Notice
from cutline.engines.protocol import Engine
from cutline.ingest.request import fold_name
from cutline.ingest.source_table import SourceTable
from cutline.runner.graph import Plan

_EXAMPLE_ROWS = 3


class JoinChecker:
    """Compares the last model of `plan` with each source, by a column that both have."""

    def __init__(self, engine: Engine, plan: Plan, tables: Mapping[str, SourceTable], id_column: str | None) -> None:
        self._engine, self._tables = engine, tables
        *_, target = plan.models.values()
        self._label, self._relation = target.file.label, f"core.{quote_identifier(target.file.name)}"
        self._columns = self._list_columns(self._relation)
        # An absent id is reported when the rows are parsed.
        self.id = self._columns.get(fold_name(id_column or ""))
        parse_sql = partial(sqlglot.parse_one, dialect="duckdb", error_level=sqlglot.ErrorLevel.IGNORE)
        self._trees: dict[str, exp.Expr] = {name: parse_sql(model.sql) for name, model in plan.models.items()}
        self.is_ordered = bool(self._trees[target.file.name].args.get("order"))
        self._first_source = self._find_first_source(self._trees[target.file.name])

    def check_unique_ids(self) -> None:
        parameters = {"relation": self._relation, "id": self.id, "max_rows": _EXAMPLE_ROWS}
        if not (self.id and (rows := self._engine.run_query("prepare/repeated_id", **parameters))):
            return
        names = [name for name in self._columns.values() if len({str(row[name]) for row in rows}) > 1]
        examples = (", ".join(f"{name} = {row[name]}" for name in [self.id, *names[:4]]) for row in rows)
        suspects = [
            f"{name} (by {keys[0]})"
            for name, table in self._tables.items()
            if (keys := self._find_key(table))
            and self._engine.run_query(
                "prepare/repeated_key", source=table.relation, keys=keys, value=rows[0][keys[1]], result=self._relation
            )
        ]
        cause = f"Sources with several rows for it: {format_list(suspects)}. " if suspects else ""
        raise CutlineError(
            f'id: {self._label} repeats {format_plural(rows[0]["_cutline_id_count"], "value")} of "{self.id}". '
            f'"{rows[0][self.id]}" has {rows[0]["_cutline_row_count"]:,} rows, such as:\n  {"\n  ".join(examples)}\n'
            f"{cause}Reduce each joined table to one row per key first, with `group by` or `qualify`."
        )

    def report_row_counts(self) -> Iterator[Notice]:
        row_count, losses, gaps = self._count_rows(self._relation), [], []
        for name in sorted(self._tables, key=lambda name: name != self._first_source):
            source_count, is_first = self._count_rows(self._tables[name].relation), name == self._first_source
            difference = max(source_count - row_count, 0) if is_first else 0
            lost_count, unmatched_count = self._count_mismatches(self._tables[name]) or (difference, 0)
            losses += [f"{lost_count:,} of the {source_count:,} rows of {name}"] if lost_count else []
            gaps += [f"{unmatched_count:,} in {name}"] if unmatched_count else []
            if is_first and row_count > source_count and not self.id and self._list_joins():
                message = (
                    f"{self._label} has {row_count:,} rows, and {name} only {source_count:,}. A join may repeat loans. "
                    "Set `id` to have that checked."
                )
                yield Notice("rows_repeated", message, "warning")
        if losses:
            yield Notice("rows_lost", f"{self._label} leaves out {format_list(losses, len(losses))}.")
        if gaps:
            message = f"Of the {row_count:,} rows of {self._label}, some have no match: {format_list(gaps, len(gaps))}."
            yield Notice("rows_unmatched", message)

    def _count_rows(self, relation: str) -> int:
        return self._engine.run_query("prepare/row_count", relation=relation)[0]["row_count"]

    def _count_mismatches(self, table: SourceTable) -> tuple[int, int] | None:
        """Return the number of the source's rows that the result lacks, and the converse."""
        if not (keys := self._find_key(table)):
            return None
        try:
            (row,) = self._engine.run_query("prepare/matches", source=table.relation, result=self._relation, keys=keys)
        except QueryError:  # the SQL converted the key, so the two columns cannot be compared
            return None
        return row["lost_count"], row["unmatched_count"]

    def _find_key(self, table: SourceTable) -> tuple[str, str] | None:
        """Return a column of the source and the result's column with its values: the id, or else a join's key."""
        columns = self._list_columns(table.relation)
        pairs = [(self.id, self.id)] if self.id else []
        for join in self._list_joins():
            pairs += [(column.name, column.name) for column in join.args.get("using") or ()]
            for equality in join.args["on"].find_all(exp.EQ) if join.args.get("on") else ():
                if isinstance(equality.left, exp.Column) and isinstance(equality.right, exp.Column):
                    sides = (equality.left, equality.right), (equality.right, equality.left)
                    pairs += [(own.name, other.name) for own, other in sides if self._may_belong(own, table)]
        keys = ((fold_name(own), fold_name(other)) for own, other in pairs)
        return next(((columns[a], self._columns[b]) for a, b in keys if a in columns and b in self._columns), None)

    def _may_belong(self, column: exp.Column, table: SourceTable) -> bool:
        """Return False if the column's qualifier stands for another source."""
        relations = (node for node in column.root().find_all(exp.Table) if node.alias_or_name == column.table)
        return all(node.name.lower() == table.name or node.name.lower() not in self._tables for node in relations)

    def _list_joins(self) -> list[exp.Join]:
        return [*(*tree.find_all(exp.Join) for tree in self._trees.values())]

    def _find_first_source(self, query: exp.Expr) -> str | None:
        """Follow each `from` to a source. Give up at a union or a `group by`, which changes the rows on purpose."""
        if not isinstance(query, exp.Select) or query.args.get("group") or not (clause := query.args.get("from_")):
            return None
        if isinstance(clause.this, exp.Subquery):
            return self._find_first_source(clause.this.this)
        name = normalize_name(clause.this.name)
        for cte in query.root().find_all(exp.CTE) if not clause.this.args.get("db") else ():
            if cte.alias.lower() == name and all(node is not query for node in cte.walk()):
                return self._find_first_source(cte.this)
        return self._find_first_source(self._trees[name]) if name in self._trees else name

    def _list_columns(self, relation: str) -> dict[str, str]:
        return {fold_name(name): name for name in self._engine.fetch_table(f"from {relation} limit 0").column_names}
