"""`cutline build`: apply new economics, policies, segments and SQL to the stored scores."""

import glob
from pathlib import Path

from cutline.commands.publishing import ProgressCallback, build_views, publish_run
from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.output import OutputWriter
from cutline.common.paths import WAREHOUSE_FILE
from cutline.dataset.economics import check_expressions, compile_economics
from cutline.dataset.fairness import compile_fairness
from cutline.dataset.model_tables import describe_notices
from cutline.dataset.policies import POLICY_NOTICE_CODES, check_policies, compile_policies
from cutline.dataset.policy_guards import check_policy_columns
from cutline.dataset.realised import check_cash_predictors
from cutline.runner.prepare import read_model_files
from cutline.settings.project import Options, Project, load_project
from cutline.settings.schema import REPRICEABLE, Settings
from cutline.warehouse.reader import require_warehouse
from cutline.warehouse.state import RunState, read_state
from cutline.warehouse.transaction import open_transaction


def build_project(directory: Path, flags: Options, progress: ProgressCallback) -> None:
    with (
        OutputWriter(is_refresh=True) as outputs,
        open_transaction(require_warehouse(directory / WAREHOUSE_FILE)) as transaction,
    ):
        state = read_state(reader := transaction.reader)
        project = load_project(directory, flags, state.given)
        settings, dumped, schema = project.settings, project.dump_settings(), state.input_schema
        trained = Settings().model_dump(mode="json") | state.settings  # an earlier release had fewer settings
        if _has_same_models(project, state):
            dumped["models"] = trained["models"]
        if changed := sorted(name for name in dumped.keys() - REPRICEABLE if dumped[name] != trained[name]):
            raise CutlineError(
                f"{format_list(changed)} changed since the last run, and that needs training. Use `cutline run`."
            )

        transaction.catalog.drop_built(("core", "main"))
        with transaction.use_engine(settings, settings.memory_limit, directory) as engine:
            progress("Building views")
            kept = [row for row in reader.fetch_relation("raw.notices") if row["code"] not in POLICY_NOTICE_CODES]
            notices = [*check_expressions(settings, schema), *check_policies(engine, project, schema)]
            engine.write_rows("raw.notices", kept + describe_notices(notices))
            used = [row["predictor"] for row in reader.fetch_relation("raw.predictors", is_used=True)]
            used += state.variables["cluster_on"]
            check_cash_predictors(settings, schema, used, "Use `cutline run`, which leaves them out.")
            variables = compile_economics(engine, settings, schema)
            check_policy_columns(engine, settings, schema)
            variables |= compile_policies(engine, project, schema, state.unreadable_columns)
            if "protected_groups" not in state.variables:  # an earlier release made the run
                variables |= compile_fairness(engine, settings, schema)
            changes = {
                "settings": dumped | variables["fitted"],
                "given": {"written": project.written, "flags": project.flags},
                "variables": state.variables | variables,
                "own_sql": read_model_files(project),
            }
            build_views(transaction, state.model_copy(update=changes))
            progress("Publishing")
            publish_run(transaction, project, "build", outputs)


def _has_same_models(project: Project, state: RunState) -> bool:
    """Return whether the user's recipes are as trained. Defaults and built-in recipes can differ between releases."""
    given_before, trained = state.given["written"] | state.given["flags"], state.settings["models"]
    if (project.written | project.flags).get("models") != given_before.get("models"):
        return False
    for recipe, entry, stored in zip(project.recipes, project.settings.models, trained, strict=True):
        if not isinstance(entry, str) or not any((project.directory / "models").glob(f"{glob.escape(entry)}.y*ml")):
            continue
        # A recipe with other keys was stored by an earlier release.
        is_current = (dumped := recipe.model_dump(mode="json")).keys() == stored.keys()
        if any(dumped[key] != stored.get(key) for key in (dumped if is_current else recipe.model_fields_set)):
            return False
    return True
