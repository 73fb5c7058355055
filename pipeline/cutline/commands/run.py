"""`cutline run`: from the loan file to a published warehouse."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from cutline.commands.publishing import ProgressCallback, build_views, compute_job_hash, publish_run
from cutline.common.notices import Notice
from cutline.common.output import OutputWriter
from cutline.common.paths import REPORT_FILE, list_protected_paths
from cutline.dataset import scoring
from cutline.dataset.accounts import Book, create_book
from cutline.dataset.card_files import add_card_hashes
from cutline.dataset.champion import replace_train_scores, write_selection_scores
from cutline.dataset.columns import get_column_roles
from cutline.dataset.economics import check_expressions, compile_economics
from cutline.dataset.fairness import compile_fairness
from cutline.dataset.features import Features, select_features
from cutline.dataset.flag_inputs import mask_codes_sql
from cutline.dataset.inputs import describe_input_lineage
from cutline.dataset.leakage import check_model_leakage
from cutline.dataset.model_tables import describe_notices, write_constants, write_model_tables
from cutline.dataset.policies import check_policies, compile_policies
from cutline.dataset.policy_guards import check_policy_columns
from cutline.engines.protocol import Engine
from cutline.ingest.sources import Source, hash_sources
from cutline.runner.prepare import read_model_files
from cutline.settings.project import Project
from cutline.training.clustering.model import ClusterModel, ClusterResult
from cutline.training.folds import FOLD_COUNT
from cutline.training.trainer import Trainer
from cutline.warehouse.reader import open_warehouse
from cutline.warehouse.state import RunState, SqlVariables
from cutline.warehouse.transaction import open_transaction
lazy from cutline.commands.declines import load_declines
lazy from cutline.dataset.derivation import derive_columns
lazy from cutline.dataset.repayments import load_repayments
lazy from cutline.engines.spark.lake import Lake
lazy from cutline.engines.spark.sources import hash_spark_sources

# On a large book, each segment's curve has this many steps of pd.
SEGMENT_GRID = 10_000


def run_project(project: Project, sources: Sequence[Source], progress: ProgressCallback) -> None:
    settings, roles = project.settings, get_column_roles(project)
    with (
        OutputWriter(list_protected_paths(project.directory, project.dump_settings()), is_refresh=True) as outputs,
        open_transaction(project.warehouse, replaces_book=True) as transaction,
        transaction.use_engine(settings, settings.memory_limit, project.directory) as engine,
        # BLAS threads gain nothing on thin matrices, and their spinning competes with the training threads.
        threadpool_limits(1, user_api="blas"),
        ThreadPoolExecutor(1) as background,
    ):
        outputs.check_target(project.directory / REPORT_FILE)
        transaction.catalog.drop_built()

        input_hash = engine.hash_sources(sources, background)
        sources, ledgers = (sources[:-1], sources[-1:]) if settings.repayments else (sources, [])
        sources, declines = (sources[:-1], sources[-1]) if settings.declines else (sources, None)
        loaded = engine.load_book("raw.input", sources, settings, roles)
        loaded = derive_columns(engine, "raw.input", settings, loaded) if settings.derive else loaded
        schema = loaded.schema
        engine.write_rows("raw.columns", engine.profile_columns("raw.input", schema))
        for ledger in ledgers:
            progress("Reading the ledger")
            loaded.notices.extend(load_repayments(transaction.connection, ledger, settings, schema))
        book = create_book(engine, settings, loaded, project.is_trained)
        variables = compile_economics(engine, settings, schema)
        features = select_features(engine, project, schema, book)
        engine.write_rows("raw.predictors", features.describe_predictors(schema))
        policy_notices = check_policies(engine, project, schema)
        check_policy_columns(engine, settings, schema)

        clusters, model_notices, model_variables = _train_and_score(engine, project, book, features, progress)
        if settings.declines or settings.declined:
            progress("Scoring the declined")
            decline_variables, decline_notices = load_declines(transaction, settings, loaded, declines, variables)
            variables |= decline_variables
            policy_notices += decline_notices
        notices = [
            *features.filter_notices(loaded.notices),
            *book.notices,
            *check_expressions(settings, schema),
            *policy_notices,
            *features.notices,
        ]
        engine.write_rows("raw.notices", describe_notices(notices + model_notices))

        progress("Building views")
        variables["comparison_split"], variables["headline_split"] = book.comparison_split, book.headline_split
        variables |= model_variables | compile_policies(engine, project, schema, loaded.unreadable_columns)
        variables |= compile_fairness(engine, settings, schema)
        variables["has_random_split"] = not (settings.folds or settings.split_column or settings.validation_data)
        variables["has_borrowers"] = book.borrower is not None
        variables["segment_grid"] = SEGMENT_GRID if book.account_count > scoring.LARGE_BOOK_ROWS else 0
        variables["cluster_on"] = {p.name: mask_codes_sql(p) for p in clusters.predictors} if clusters else {}
        state = RunState(
            settings=project.dump_settings() | variables["fitted"],
            given={"written": project.written, "flags": project.flags},
            input_hash=add_card_hashes(project, input_hash.result()),
            input_schema=schema,
            unreadable_columns=loaded.unreadable_columns,
            clusters=clusters,
            variables=variables,
            input_lineage=describe_input_lineage(sources, schema),
            own_sql=read_model_files(project),
        )
        build_views(transaction, state)
        leak_notices = check_model_leakage(engine, project, features, book.comparison_split)
        engine.append_rows("raw.notices", describe_notices(leak_notices))

        progress("Publishing")
        publish_run(transaction, project, "run", outputs)


def is_up_to_date(project: Project, sources: Sequence[Source]) -> bool:
    """Return whether the warehouse was built from the same input, settings, SQL and version."""
    if not (project.warehouse.exists() and (project.directory / REPORT_FILE).exists()):
        return False
    with open_warehouse(project.warehouse) as reader:
        runs = reader.fetch_relation("history.runs", run_id=reader.get_last_id("history.runs", "run_id"))
    if project.settings.spark:
        with Lake(project.settings, project.directory) as lake:
            input_hash = hash_spark_sources(lake, sources)
    else:
        input_hash = hash_sources(sources)
    job_hash = compute_job_hash(project, read_model_files(project), add_card_hashes(project, input_hash))
    return any(run["job_hash"] == job_hash for run in runs)


def _train_and_score(
    engine: Engine, project: Project, book: Book, features: Features, progress: ProgressCallback
) -> tuple[ClusterModel | None, list[Notice], SqlVariables]:
    settings = project.settings
    trainer = Trainer(features.sample, settings.seed, settings.folds or FOLD_COUNT)
    for recipe in project.recipes:
        progress(f"Training {recipe.name}")
        trainer.fit_recipe(recipe, features.by_model[recipe.name], features.cards.get(recipe.name))
    training = trainer.collect_results()
    notices = [*result.notices for result in training.fitted.values()] + scoring.check_imported_scores(engine, training)
    clusters = ClusterResult(None)
    if settings.clusters:
        progress("Finding clusters")
        clusters = trainer.fit_clusters(features.cluster_on, features.pool, settings.clusters, settings.cluster_clip)
    del trainer  # its design matrices are the largest objects in memory

    progress("Cross-validating")
    if settings.folds:
        training = replace_train_scores(project, features, training, settings.folds)
    variables = write_selection_scores(engine, project, features, training)

    progress("Scoring")
    scoring.write_scores(engine, training, features)
    variables |= scoring.write_path_scores(engine, training, features, book)
    scoring.write_clusters(engine, clusters.model)
    write_model_tables(engine, project, training, clusters)
    write_constants(engine, settings.seed)
    return clusters.model, notices + clusters.notices, variables
