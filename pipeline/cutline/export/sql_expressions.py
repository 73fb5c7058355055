"""Translation of a setting's expression to SQL that gives DuckDB's values on another engine, or a refusal."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, Literal

import duckdb
import sqlglot
from sqlglot import exp

from cutline.common.errors import CutlineError
from cutline.common.templates import render_query
from cutline.export.sql_dates import quote_date, translate_date_function
from cutline.export.sql_steps import MAX_DECIMALS, StepBuilder, Value, ValueType, combine_values
from cutline.ingest.queries import load_macros
from cutline.runner.expressions import list_bound_columns

_OPERATIONS: Mapping[type[exp.Expr], str] = {
    **{exp.Add: "add", exp.Mul: "multiply", exp.Div: "divide", exp.Pow: "power", exp.Neg: "negate", exp.Abs: "abs"},
    **{exp.Exp: "exp", exp.Ln: "ln", exp.Sqrt: "sqrt", exp.Floor: "floor", exp.Ceil: "ceil"},
}
_COMPARISONS: Mapping[type[exp.Expr], str] = {
    **{exp.EQ: "({0} = {1})", exp.NEQ: "({0} <> {1})", exp.LT: "({0} < {1})", exp.LTE: "({0} <= {1})"},
    **{exp.GT: "({0} > {1})", exp.GTE: "({0} >= {1})", exp.Between: "({0} between {1} and {2})"},
    exp.NullSafeEQ: "coalesce({0} = {1}, {0} is null and {1} is null)",
    exp.NullSafeNEQ: "coalesce({0} <> {1}, {0} is not null or {1} is not null)",
}
_ORDERINGS = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_CONNECTIVES: Mapping[type[exp.Expr], str] = {exp.And: "({} and {})", exp.Or: "({} or {})", exp.Not: "(not {})"}


class ExpressionTranslator:
    """Translates the expression of one setting. An error in DuckDB, which `try` catches, makes all of it NULL."""

    def __init__(self, builder: StepBuilder, types: Mapping[str, Any], setting: str) -> None:
        self._builder, self._types, self._setting = builder, types, setting
        self._errors: list[Value] = []  # the conditions under which DuckDB raises
        self._guards: list[Value] = []  # the conditions under which the current `case` branch is evaluated

    def translate_expression(self, sql: str, result_type: Literal["number", "boolean"]) -> Value:
        """Return a finite number or NULL, or a condition that is never NULL."""
        if result_type == "number":
            return self.translate_value(sql, "number")
        if self._builder.dialect.is_duckdb:
            return Value(render_query("model_sql/try", sql=sql), "boolean", self._get_depth(sql))
        value = self._catch_errors(self._translate_as(sqlglot.parse_one(sql, dialect="duckdb"), "boolean"))
        return combine_values("coalesce({}, false)", "boolean", [value])

    def translate_condition(self, sql: str) -> Value:
        """Return a condition that is NULL where DuckDB's is, or where DuckDB raises."""
        if self._builder.dialect.is_duckdb:
            return Value(render_query("policy/expression", sql=sql, type="boolean"), "boolean", self._get_depth(sql))
        return self._catch_errors(self._translate_as(sqlglot.parse_one(sql, dialect="duckdb"), "boolean"))

    def translate_value(self, sql: str, column_type: Literal["number", "text", "date"]) -> Value:
        """Return what the macro `derive_value` gives."""
        builder = self._builder
        if builder.dialect.is_duckdb:
            return Value(str(load_macros().derive_value(sql, column_type)), column_type, self._get_depth(sql))
        value = self._translate_as(sqlglot.parse_one(sql, dialect="duckdb"), column_type)
        if column_type == "number":
            value = combine_values(builder.macros.keep_finite("{0}"), "number", [value])
        elif column_type == "text":
            # MySQL's `=` ignores trailing spaces, so the length finds an empty text.
            template = builder.dialect.macros.collate_binary("case when length({0}) > 0 then {0} end")
            value = combine_values(template, "text", [value])
        return self._catch_errors(value)

    def _get_depth(self, sql: str) -> int:
        return max((self._builder.depths.get(name, 0) for name in list_bound_columns(sql)), default=0)

    def _catch_errors(self, value: Value) -> Value:
        for error in self._errors:
            value = combine_values("case when {} then null else {} end", value.type, [error, value])
        return value

    def _translate(self, node: exp.Expr) -> Value:
        builder, operands = self._builder, list(node.iter_expressions())
        if _is_constant_arithmetic(node):
            # DuckDB computes with decimals here, so 0.1 * 3 is exactly 0.3.
            return builder.quote_constant(_evaluate_constant(node))
        match node:
            case exp.Paren():
                return self._translate(node.this)
            case exp.Null():
                return Value("null", "null")
            case exp.Boolean():
                return Value("true" if node.this else "false", "boolean")
            case exp.Literal():
                return Value(builder.dialect.macros.collate_binary(builder.dialect.quote_text(node.name)), "text")
            case exp.Column():
                column_type, depth = self._types[node.name], builder.depths.get(node.name, 0)
                value = Value(f"loan.{builder.dialect.quote_name(node.name)}", column_type, depth)
                return builder.apply_operation("clamp", value) if column_type == "number" else value
            case exp.Cast() if node.is_type("date"):
                return self._translate_as(node.this, "date")
            case exp.Cast() if node.is_type("double", "boolean") and not isinstance(node, exp.TryCast):
                return self._translate_as(node.this, "number" if node.is_type("double") else "boolean")
            case exp.Cast() if node.is_type("int", "bigint") and isinstance(node.this.unnest(), exp.Predicate):
                return self._translate_as(node.this, "number")
            case exp.Sub() if (left := self._translate(node.left)).type != "date":
                left, right = self._convert(left, node.left, "number"), self._translate_as(node.right, "number")
                return builder.apply_operation("add", left, builder.apply_operation("negate", right))
            case exp.Log() if not node.expression or node.this.name == "10":
                return builder.apply_operation("log10", self._translate_as(node.expression or node.this, "number"))
            case exp.Round() if len(operands) == 1 or (operands[1].is_int and abs(operands[1].to_py()) <= MAX_DECIMALS):
                return builder.round_number(
                    self._translate_as(node.this, "number"), operands[1].to_py() if operands[1:] else 0
                )
            case exp.Least() | exp.Greatest():
                operator = "<=" if isinstance(node, exp.Least) else ">="
                template = builder.macros.select_extreme("{0}", operator, "{1}")
                values = [self._translate_as(operand, "number") for operand in operands]
                return reduce(lambda *pair: builder.add_column(combine_values(template, "number", pair)), values)
            case exp.Coalesce():
                return self._translate_coalesce(operands)
            case exp.Nullif():
                values = self._translate_alike([node.this, node.expression])
                return self._add_number(combine_values("nullif({}, {})", values[0].type, values))
            case exp.Case() | exp.If():
                return self._translate_case(node)
            case exp.In() if node.expressions:
                values = self._translate_alike([node.this, *node.expressions])
                return combine_values(f"({{}} in ({', '.join(['{}'] * len(node.expressions))}))", "boolean", values)
            case exp.Is() if not node.args.get("negate"):
                if isinstance(node.expression, exp.Null):
                    return combine_values("({} is null)", "boolean", [self._translate(node.this)])
                values = [self._translate_as(operand, "boolean") for operand in operands]
                return combine_values("coalesce({} = {}, false)", "boolean", values)
        if type(node) in _CONNECTIVES:
            values = [self._translate_as(operand, "boolean") for operand in operands]
            return combine_values(_CONNECTIVES[type(node)], "boolean", values)
        if type(node) in _COMPARISONS and not node.args.get("symmetric"):
            values = self._translate_alike(operands)
            if values[0].type != "text" or not isinstance(node, _ORDERINGS):
                return combine_values(_COMPARISONS[type(node)], "boolean", values)
        if type(node) in _OPERATIONS and len(operands) == (2 if isinstance(node, exp.Binary) else 1):
            return builder.apply_operation(
                _OPERATIONS[type(node)], *(self._translate_as(x, "number") for x in operands)
            )
        if result := translate_date_function(node, builder, lambda operand: self._translate_as(operand, "date")):
            return result
        raise self._build_error(node)

    def _translate_as(self, node: exp.Expr, value_type: ValueType) -> Value:
        return self._convert(self._translate(node), node, value_type)

    def _translate_alike(self, nodes: Sequence[exp.Expr]) -> list[Value]:
        return self._unify([self._translate(node) for node in nodes], nodes)

    def _unify(self, values: Sequence[Value], nodes: Sequence[exp.Expr]) -> list[Value]:
        types = {value.type for value in values}
        precedence: tuple[ValueType, ...] = ("date", "number", "boolean", "text", "null")
        common_type = next(item for item in precedence if item in types)
        return [self._convert(value, node, common_type) for value, node in zip(values, nodes, strict=True)]

    def _convert(self, value: Value, node: exp.Expr, value_type: ValueType) -> Value:
        builder = self._builder
        match value.type, value_type:
            case "null", "number":
                return builder.quote_constant(None)
            case "boolean", "number":
                return builder.add_column(
                    combine_values("case when {0} then 1 when not {0} then 0 end", "number", [value])
                )
            case "number", "boolean":
                return combine_values("({} <> 0)", "boolean", [value])
            case "text", "boolean":
                result = builder.add_column(combine_values(builder.macros.cast_boolean("{0}"), "boolean", [value]))
                template = " and ".join(["{} is not null", "{} is null", *["{}"] * len(self._guards)])
                self._errors.append(combine_values(template, "boolean", [value, result, *self._guards]))
                return result
            case "text", "number":
                if node.is_string and (number := _evaluate_constant(node)) is not None:
                    return builder.quote_constant(number)
                raise self._build_error(node.parent or node)
            case "boolean", "text":
                return combine_values("case when {0} then 'true' when not {0} then 'false' end", "text", [value])
            case "text", "date" if node.is_string and (day := quote_date(node.name, builder)):
                return day
            case _ if "date" in (value.type, value_type) and value.type not in (value_type, "null"):
                raise self._build_error(node.parent or node)
        return Value(value.sql, value_type, value.depth)

    def _translate_case(self, node: exp.Expr) -> Value:
        is_case, outer_guards = isinstance(node, exp.Case), self._guards
        branches, default = (
            (node.args["ifs"], node.args.get("default")) if is_case else ([node], node.args.get("false"))
        )
        conditions, results = [], []
        for branch in branches:
            test = (
                exp.EQ(this=node.this.copy(), expression=branch.this.copy()) if is_case and node.this else branch.this
            )
            conditions.append(condition := self._translate_as(test, "boolean"))
            results.append(self._translate_branch(branch.args["true"], condition))
        results.append(self._translate(default or exp.Null()))
        self._guards = outer_guards
        results = self._unify(results, [*(branch.args["true"] for branch in branches), default or exp.Null()])
        values = [value for pair in zip(conditions, results, strict=False) for value in pair]
        template = f"case {'when {} then {} ' * len(conditions)}else {{}} end"
        return self._add_number(combine_values(template, results[0].type, [*values, results[-1]]))

    def _translate_coalesce(self, nodes: Sequence[exp.Expr]) -> Value:
        outer_guards, values = self._guards, []
        for node in nodes:
            values.append(self._translate(node))
            self._guards = [*self._guards, combine_values("({} is null)", "boolean", values[-1:])]
        self._guards = outer_guards
        values = self._unify(values, nodes)
        return self._add_number(combine_values(f"coalesce({'{}, ' * len(values)}null)", values[0].type, values))

    def _translate_branch(self, node: exp.Expr, condition: Value) -> Value:
        """Translate `node` under the guard `condition`, and leave its negation as a guard of later branches."""
        guards = self._guards
        self._guards = [*guards, condition]
        value = self._translate(node)
        self._guards = [*guards, combine_values("(not coalesce({}, false))", "boolean", [condition])]
        return value

    def _add_number(self, value: Value) -> Value:
        """An operation repeats its operands, so each number must be a column."""
        return self._builder.add_column(value) if value.type in ("number", "date") else value

    def _build_error(self, node: exp.Expr) -> CutlineError:
        shown = node.parent if isinstance(node, exp.Column) and node.parent else node
        return CutlineError(
            f"{self._setting}: `{shown.sql('duckdb').replace('loan.', '')}` may give other values in "
            f"{self._builder.dialect.name}. Compute it in the loan file, or use only arithmetic, `case`, `date_diff` "
            "and comparisons."
        )


def _is_constant_arithmetic(node: exp.Expr) -> bool:
    operators = (*_OPERATIONS, exp.Sub, exp.Mod, exp.Round, exp.Log, exp.Paren)
    return node.is_number or (
        isinstance(node, operators) and all(map(_is_constant_arithmetic, node.iter_expressions()))
    )


def _evaluate_constant(node: exp.Expr) -> float | None:
    if node.is_number:
        return float(node.to_py())
    with duckdb.connect() as connection:
        return connection.execute(f"select try(cast({node.sql('duckdb')} as double))").fetchall()[0][0]
