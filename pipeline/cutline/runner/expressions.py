"""Validation of the SQL expressions in settings, and binding of their names to input columns."""

from collections.abc import Iterator, Mapping
from typing import Self

lazy import sqlglot
lazy from sqlglot import exp

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column, normalize_name, quote_identifier
from cutline.common.notices import Notice
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.training.predictors import StoredModel


class BoundExpression(StoredModel):
    text: str  # as in the settings
    sql: str  # over `loan`
    columns: tuple[str, ...]

    @classmethod
    def from_sql(cls, text: str, sql: str) -> Self:
        return cls(text=text, sql=sql, columns=tuple(list_bound_columns(sql)))


def qualify_column(name: str) -> str:
    """Return SQL for an input column. Every query gives the parsed input the alias `loan`."""
    return f"loan.{quote_identifier(name)}"


def parse_expression(text: str, setting: str) -> exp.Expr:
    """Parse a scalar expression over one row: no statement, subquery, aggregate or window."""
    try:
        statements = sqlglot.parse(text, dialect="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise CutlineError(
            f"{setting}: `{text}` is not a SQL expression. Put text in single quotes, and a column name "
            "that has spaces or punctuation in double quotes."
        ) from error
    tree = statements[0] if len(statements) == 1 else None
    multi_row_nodes = (exp.Query, exp.AggFunc, exp.Window, exp.Star, exp.Placeholder)
    if not isinstance(tree, exp.Condition | exp.Paren) or tree.find(*multi_row_nodes):
        raise CutlineError(
            f"{setting}: `{text}` must be one SQL expression over a single loan's columns, with no query, "
            "alias, aggregate or window in it."
        )
    return tree


def list_columns(text: str, setting: str) -> list[str]:
    """Return the column names in an expression as the user wrote it."""
    return [_get_column_name(column) for column in parse_expression(text, setting).find_all(exp.Column)]


def list_bound_columns(sql: str) -> list[str]:
    """Return the input columns in a result of `bind_expression`."""
    return [column.name for column in sqlglot.parse_one(sql, dialect="duckdb").find_all(exp.Column)]


def split_conjunction(text: str, setting: str) -> list[str]:
    tree = parse_expression(text, setting).unnest()
    return [part.sql("duckdb") for part in (tree.flatten() if isinstance(tree, exp.And) else [tree])]


def bind_expression(text: str, setting: str, schema: InputSchema, aliases: Mapping[str, str] = frozendict()) -> str:
    """Return `text` as SQL over `loan`. A name in `aliases` is replaced by that SQL, and hides any column."""
    tree = exp.Paren(this=parse_expression(text, setting))
    # DuckDB plans `= any([...])` as a subquery, which `try` rejects.
    for comparison in list(tree.find_all(exp.EQ)):
        if isinstance(comparison.right, exp.Any) and isinstance(values := comparison.right.this.unnest(), exp.Array):
            comparison.replace(exp.In(this=comparison.left, expressions=values.expressions))
    for _, literal, spelling in _find_categories(tree, schema):
        literal.set("this", spelling or literal.name)
    # Numbers are stored as doubles, which DuckDB's // does not round.
    for division in reversed(list(tree.find_all(exp.IntDiv))):
        division.replace(exp.Floor(this=exp.Div(this=division.left, expression=division.right)))

    def resolve_column(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Column):
            return node
        name = _get_column_name(node)
        sql = aliases.get(normalize_name(name)) or qualify_column(find_column(name, [*schema.types, *aliases], setting))
        return sqlglot.parse_one(sql, dialect="duckdb")

    return tree.transform(resolve_column).sql("duckdb", comments=False)


def bind_economics(amount_column: str | None, gain: str, loss: str, schema: InputSchema) -> dict[str, str]:
    """Return SQL over `loan` for the amount, gain and loss."""
    texts = {"amount": "amount", "gain": gain, "loss": loss}
    return {setting: bind_money(text, setting, amount_column, schema) for setting, text in texts.items()}


def bind_money(text: str, setting: str, amount_column: str | None, schema: InputSchema) -> str:
    """Bind an expression in which `amount` means `amount_column`, or 1 if that is None."""
    aliases = {"amount": f"cast({qualify_column(amount_column) if amount_column else 1} as double)"}
    return bind_expression(text, setting, schema, aliases)


def check_category_literals(text: str, setting: str, schema: InputSchema) -> Iterator[Notice]:
    """Warn of each literal that is compared with a categorical column and is not one of its categories."""
    for column, literal, spelling in _find_categories(parse_expression(text, setting), schema):
        if spelling is None:
            message = f"{setting}: {column.name} is compared with a value that no loan has. Check its spelling."
            yield Notice("unknown_category", message, "warning", columns=(column.name,), values=(literal.name,))


def _find_categories(tree: exp.Expr, schema: InputSchema) -> Iterator[tuple[ColumnSchema, exp.Literal, str | None]]:
    """Yield each string that a categorical column is compared with, and the book's spelling of it if there is one."""
    columns = {normalize_name(column.name): column for column in schema.columns if column.levels}
    for node in tree.find_all(exp.Column):
        match node.parent:
            case exp.EQ() | exp.NEQ() | exp.NullSafeEQ() | exp.NullSafeNEQ() | exp.In() as comparison:
                operands = list(comparison.iter_expressions())
            case exp.Case() as case if node is case.this:
                operands = [branch.this for branch in case.args["ifs"]]
            case _:
                continue
        if column := columns.get(normalize_name(_get_column_name(node))):
            spellings = {normalize_name(category): category for category in column.levels}
            for operand in operands:
                if isinstance(operand, exp.Literal) and operand.is_string:
                    yield column, operand, spellings.get(normalize_name(operand.name))


def _get_column_name(column: exp.Column) -> str:
    """Rejoin a name such as Credit.Amount, which is common in files from R and parses as a table and a column."""
    return ".".join(part.name for part in column.parts)
