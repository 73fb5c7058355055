"""Reading of an outcomes file, of statuses or a ledger, into REPORTED_TABLE: one row per id."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import duckdb
import pyarrow as pa
from pydantic import BeforeValidator, Field

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import FORMULA_PREFIX, format_list
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.labels import count_statuses, format_counts, list_new_statuses, map_statuses
from cutline.decisions.batches import build_request, describe_ids, find_present_column
from cutline.decisions.dates import parse_date_option
from cutline.decisions.decider import derive_block
from cutline.decisions.promotion import Promotion
from cutline.engines.protocol import Engine, ParsedBatch
from cutline.engines.tables import Row
from cutline.ingest.schema import ColumnSchema, InputSchema, build_arrow_schema
from cutline.ingest.sources import Source
from cutline.runner.expressions import bind_expression, list_columns
from cutline.settings.base import Many, Section, Text
from cutline.settings.ledger import LedgerLayout
from cutline.settings.project import Options, validate_settings
lazy from cutline.dataset.ledger import open_ledger

REPORTED_TABLE = "cutline_work.reported"
_PARSED_TABLE, _STATUSES_TABLE = "cutline_work.parsed_statuses", "cutline_work.statuses"


class OutcomeOptions(Section):
    """An outcomes file's date, and its columns and statuses where they differ from the promoted model's book."""

    batch: Text | None = None
    id: Text | None = None
    target: Text | None = None
    bad: Many[Text] = Field([])
    good: Many[Text] = Field([])
    open: Many[Text] = Field([])
    realised: Text | None = None
    as_of: Annotated[
        dt.date | None, BeforeValidator(lambda value: parse_date_option(value, "--as-of", is_month_end=True))
    ] = None
    force: bool = False


@dataclass(frozen=True)
class OutcomeFile:
    notices: list[Notice]
    is_ledger: bool = False
    has_cash: bool = False


def read_statuses(
    engine: Engine, source: Source, promotion: Promotion, batch_id: str | None, given: OutcomeOptions, options: Options
) -> OutcomeFile:
    target = given.target or promotion.target or ""
    ids = [given.id] if given.id else [*filter(None, [batch_id]), "account_id"]
    schema = promotion.input_schema
    cash_names = list_columns(given.realised, "--realised") if given.realised else []
    new_names = [name for name in cash_names if not find_present_column(schema, [name])]
    retyped = [*(ColumnSchema(name=name, type="number", decimal="point") for name in new_names), *describe_ids(ids)]
    required = [target] if given.target else schema.list_inputs([target])
    retyped += [ColumnSchema(name=target, type="text")] if required == [target] else []
    optional = schema.list_inputs(promotion.realised.columns) if promotion.realised and not given.realised else []
    request = build_request(promotion, options, [*required, *cash_names], [*ids, *optional], retyped)
    with engine.open_batch(source, request) as batch:
        if not (id_column := find_present_column(batch.schema, ids)):
            raise CutlineError(
                f'Outcomes are matched by id, and the file has no column "{ids[0]}". Name its id column with --id'
                + ("." if batch_id else ", or add each decision's account_id, its row number in the batch.")
            )
        schema = _write_parsed(engine, batch, schema)
    parameters = {"id_column": id_column, "columns": list(schema.types), "formula_prefix": FORMULA_PREFIX}
    engine.create_relation(_STATUSES_TABLE, render_query("decisions/unescape_ids", **parameters))

    realised, notices = _bind_cash(promotion, given, schema)
    good = given.good or promotion.good
    statuses = count_statuses(engine, _STATUSES_TABLE, target, good)
    default_good = bool(given.bad) and not given.good and statuses.are_boolean
    mapping = map_statuses(statuses, given.bad or promotion.bad, good, default_good=default_good)
    if new_statuses := list_new_statuses(mapping, [*given.open, *promotion.open]):
        raise CutlineError(
            f'Column "{target}" has statuses that are not known to be bad, good or open, so nothing was recorded: '
            f"{format_counts(new_statuses)}.\nName each with --bad, --good or --open. Bad is now "
            f"{format_list(given.bad or promotion.bad) or 'nothing'}, and good {format_list(good) or 'nothing'}: "
            "a flag replaces its list, so repeat it for each status."
        )
    if mapping.unmapped:
        message = f"Still open, so neither bad nor good: {format_counts(mapping.unmapped)}. See --bad and --good."
        notices.append(Notice("status_unmapped", message, columns=(target,)))
    select = render_query("decisions/reported_statuses", id=id_column, mapping=mapping, realised=realised)
    try:
        engine.create_relation(REPORTED_TABLE, select)
    except QueryError as error:
        raise CutlineError(f"realised: it is not a number in this file. {error.first_line}") from error
    return OutcomeFile([*batch.notices, *notices], has_cash=bool(realised))


def read_ledger(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    promotion: Promotion,
    batches: Sequence[Row],
    given: OutcomeOptions,
    options: Options,
) -> OutcomeFile:
    """Label each id by the promotion's `bad_when`, reading the columns that its `repayments` named."""
    assert promotion.bad_when and promotion.ledger_layout
    if flags := [f"--{name}" for name in ("bad", "good", "open", "realised") if getattr(given, name)]:
        raise CutlineError(
            f"{flags[0]} applies to a file of statuses, not to a ledger. Name its status column with --target."
        )
    layout = validate_settings(
        LedgerLayout, promotion.ledger_layout | dict(options) | ({"id": given.id} if given.id else {})
    )
    loans, bad_when = render_query("decisions/ledger_loans", batches=batches), promotion.bad_when
    with open_ledger(
        connection, source, layout, batches[-1]["id_column"] or "account_id", bad_when.days_past_due
    ) as ledger:
        scale = ledger.match_loans(loans, "cutline_read.blocks", "cutline_read.loans")
        is_bad = render_query("ledger/outcome", table="loans", within_months=bad_when.within_months)
        select = render_query(
            "decisions/reported_ledger", bad_when=bad_when, is_bad=is_bad, has_dates=scale != "number"
        )
        ledger.engine.create_relation(REPORTED_TABLE, select)
        return OutcomeFile(ledger.notices, is_ledger=True)


def _bind_cash(promotion: Promotion, given: OutcomeOptions, schema: InputSchema) -> tuple[str | None, list[Notice]]:
    """Return SQL for each loan's cash, or None if the file lacks it."""
    if given.realised:
        return bind_expression(given.realised, "--realised", schema), []
    if not (realised := promotion.realised):
        return None, []
    present = set(map(normalize_name, schema.types))
    if not (absent := [name for name in dict.fromkeys(realised.columns) if normalize_name(name) not in present]):
        return realised.sql, []
    message = (
        f"The file lacks {format_list(absent)}, so it gives no cash, and profit rests on `gain` and `loss`. "
        "Add those columns, or name others with --realised."
    )
    return None, [Notice("cash_missing", message)]


def _write_parsed(engine: Engine, batch: ParsedBatch, book_schema: InputSchema) -> InputSchema:
    """Write the batch's columns, and those derived from them, to _PARSED_TABLE. Return their schema."""
    names = batch.schema.types.keys()
    steps = tuple(
        d for d in book_schema.derived if d.name not in names and names >= set(book_schema.list_inputs([d.name]))
    )
    derived_columns = [column for column in book_schema.columns if column.name in (step.name for step in steps)]
    schema = batch.schema.model_copy(update={"columns": (*batch.schema.columns, *derived_columns), "derived": steps})
    arrow_schema = build_arrow_schema(schema.columns, ())
    is_plain = not steps and set(schema.types.values()) == {"text"}
    transform = None if is_plain else partial(_derive_columns, schema, arrow_schema.names)
    engine.write_blocks(_PARSED_TABLE, batch.rows, arrow_schema, transform)
    return schema


def _derive_columns(schema: InputSchema, names: list[str], block: pa.RecordBatch) -> pa.Table:
    """Drop the markers too, so an unreadable number is simply NULL."""
    return pa.table(derive_block(schema, block).select(names))
