"""Data tests: each model's declared grain, and the queries in sql/tests, which return the rows that are wrong."""

from functools import partial
from itertools import takewhile

from cutline.common.errors import CutlineError, DataTestError, QueryError
from cutline.common.identifiers import quote_identifier
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.runner.graph import Plan
from cutline.runner.scheduler import run_tasks
from cutline.runner.source_map import format_sql_error
from cutline.runner.templates import CompiledQuery


def run_data_tests(engine: Engine, plan: Plan) -> None:
    tests = [
        partial(_test_grain, model, description.grain)
        for name, model in plan.models.items()
        if (description := plan.descriptions[name]).grain
        and not (description.is_account_level and model.file.is_built_in)
    ]
    tests += [partial(_test_query, test) for test in plan.data_tests.values()]
    lines = []
    for title, rows in run_tasks(engine, dict(enumerate(tests))):
        if rows:
            lines += [title.strip(), *("  " + ", ".join(f"{k} = {v}" for k, v in row.items()) for row in rows)]
    if lines:
        raise DataTestError("\n".join(["A data check failed, so nothing was published.", *lines]))


def _test_grain(model: CompiledQuery, grain: tuple[str, ...], engine: Engine) -> tuple[str, list[Row]]:
    try:
        rows = engine.run_query("runner/duplicate_grain", model=model.file.name, grain=grain)
    except QueryError as error:
        columns = ", ".join(map(quote_identifier, grain))
        message = f"{model.file.label}: its grain in the YAML, {columns}, is invalid. {error.first_line}"
        raise CutlineError(message) from error
    return f"{model.file.label} repeats its grain.", rows


def _test_query(test: CompiledQuery, engine: Engine) -> tuple[str, list[Row]]:
    try:
        rows = engine.fetch_rows(f"select * from ({test.sql}\n) as failing limit 3")
    except QueryError as error:
        raise CutlineError(format_sql_error(str(error), test.file, test.sql)) from error
    comment = takewhile(lambda line: line.startswith("--"), test.file.text.splitlines())
    return f"{test.file.label} failed. {' '.join(line.lstrip('- ') for line in comment)}", rows
