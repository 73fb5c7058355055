"""Build the SQL models of a plan, each after those that it reads."""

from functools import partial

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import format_list
from cutline.engines.protocol import Engine, Role
from cutline.runner.graph import Plan
from cutline.runner.scheduler import run_tasks
from cutline.runner.source_map import format_sql_error


def build_models(engine: Engine, plan: Plan) -> None:
    names, summaries = list(plan.models), plan.find_summaries()
    # A user's model can read another through a view or a table function, which its `parents` do not show.
    dependencies = {
        name: names[:index] if model.sources and not model.file.is_built_in else model.parents.intersection(names)
        for index, (name, model) in enumerate(plan.models.items())
    }
    run_tasks(engine, {name: partial(_build_model, plan, name, name in summaries) for name in names}, dependencies)


def _build_model(plan: Plan, name: str, is_summary: bool, engine: Engine) -> None:
    model = plan.models[name]
    is_stored = model.file.is_public and not plan.descriptions[name].is_computed_when_read
    role: Role = "summary" if is_summary else "accounts" if is_stored else "step"
    try:
        engine.create_relation(f"core.{name}", model.sql, model.materialization, role)
    except QueryError as error:
        message = format_sql_error(str(error), model.file, model.sql)
        parents = [plan.models[parent].file for parent in sorted(model.parents & plan.models.keys())]
        if model.file.is_built_in and (replacements := [file.label for file in parents if not file.is_built_in]):
            message += f"\nIt reads your {format_list(replacements)}, which must keep the built-in columns."
        raise CutlineError(message) from error
