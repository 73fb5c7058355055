"""Generation of the first `cutline.yml` for a file, with likely column roles for the user to confirm."""

import re

import duckdb

from cutline.common.formatting import format_list
from cutline.common.identifiers import quote_identifier
from cutline.common.locations import get_database_kind
from cutline.common.templates import render_query
from cutline.dataset.borrowers import find_borrower_key
from cutline.dataset.guards import screen_columns
from cutline.dataset.labels import count_statuses, map_statuses
from cutline.dataset.leak_detection import has_later_name
from cutline.dataset.screening import ExclusionCode, Exclusions, list_by_code
from cutline.engines.duckdb import DuckDBEngine
from cutline.engines.protocol import Engine
from cutline.ingest.profile import ColumnProfile, format_value, profile_columns
from cutline.ingest.queries import render_sql
from cutline.ingest.schema import ColumnRoles, InputSchema
from cutline.ingest.sources import Source
from cutline.settings.reading import ReadOptions
from cutline.settings.schema import Settings
from cutline.settings.yaml_loader import format_yaml

_OUTCOME = re.compile(r"bad|default|dlq|(loan|mis|^).?status|target|outcome|charge.?off|good|rating|perform", re.I)
_BARE_OUTCOME = re.compile(r"y|class|label|gb.?(flag)?", re.I)
_HISTORY = re.compile(r"prior|prev|past|hist|ever|file|within|hardship", re.I)
_AMOUNT = re.compile(r"^(loan|amount|principal|exposure)$|(loan|credit).?(amo?u?n?t)|limit", re.I)
_ID = re.compile(r"(^|[\W_])(id|key|ref|no|number)$|^column1$", re.I)
_GOOD_STATUS, _BAD_STATUS = re.compile(r"\b(re)?paid|good", re.I), re.compile(r"bad|default|off\b", re.I)
_MAX_OUTCOMES = 12
_PASSWORD_COMMENTS = {
    "postgres": "  # no password is written here: put it in PGPASSWORD or ~/.pgpass",
    "mysql": "  # no password is written here: put it in MYSQL_PWD or ~/.my.cnf",
}


def generate_settings(source: Source, location: str, options: ReadOptions) -> str:
    """Return the text of a `cutline.yml`. It leaves `bad` for the user, as some files code bad as 0."""
    with duckdb.connect() as connection:
        engine = DuckDBEngine(connection)
        connection.execute("create schema raw")
        loaded = engine.load_book("raw.input", [source], options, ColumnRoles())
        columns = profile_columns(connection, "raw.input", loaded.schema)
        targets = _list_likely_targets(columns)
        outcomes = [f"#   {format_yaml(name)}: {_format_value_counts(connection, name)}" for name in targets]
        target = targets[0] if targets and (len(targets) == 1 or _is_outcome_name(targets[0])) else None
        findings = _screen_input(engine, loaded.schema, target)
        key = find_borrower_key(engine, Settings(target=target), loaded, "true")
    [row_count] = loaded.row_counts
    borrower = key.columns[0] if key and key.is_identifier else None
    weight = next(iter(list_by_code(findings, ExclusionCode.WEIGHT)), None)

    def find_column(column_type: str | None, pattern: re.Pattern[str] | None, min_distinct: float = 0) -> str | None:
        candidates = (c for c in columns if column_type in (None, c["type"]) and c["distinct_values"] >= min_distinct)
        return next((c["column_name"] for c in candidates if not pattern or pattern.search(c["column_name"])), None)

    id_column = find_column(None, _ID, row_count)
    reasons = {name: finding.reason for name, finding in findings.items()}
    if list_by_code(findings, ExclusionCode.LEAK):
        reasons = dict.fromkeys(filter(has_later_name, loaded.schema.types), "its name suggests a later date") | reasons
    roles = reasons | {target: "the target", id_column: "an identifier", borrower: "the borrower"}
    read_options = options.model_dump(include=set(ReadOptions.model_fields)).items()
    lines = [
        f"# {row_count:,} rows and {len(columns):,} columns. Fill in what is blank, then: cutline run",
        f"data: {format_yaml(location)}{_PASSWORD_COMMENTS.get(get_database_kind(location) or '', '')}",
        *(f"{name}: {format_yaml(value)}" for name, value in read_options if value not in (None, [])),
        "",
        "# Likely targets, with their values and counts:" if targets else "# No column looks like an outcome.",
        *outcomes,
        f"target: {format_yaml(target)}" if target else "target:",
        "bad:     # the value, or a list of the values, that mean a bad loan",
        "# good:  # needed if the target has over two values; the rest are then unknown outcomes",
        "",
        _format_suggestion("id", id_column, "unique to each loan"),
        _format_suggestion("amount", find_column("number", _AMOUNT), "the sum lent; without it, each loan counts as 1"),
        _format_suggestion("date", find_column("date", None, 1), "when the loan was made"),
        *([f"weight: {format_yaml(weight)}  # how many loans each row stands for"] if weight else []),
        *([f"borrower: {format_yaml(borrower)}  # one borrower's loans share a split"] if borrower else []),
        "# gain: 0.3 * amount  # earned on a good loan",
        "# loss: amount  # lost on a bad one",
        "",
        "# Remove every column that is known only after the loan is made, such as payments, balances and",
        "# recoveries. A model that sees them looks excellent, and cannot decide an application.",
        "predictors:",
    ]
    for column in columns:
        name = column["column_name"]
        reason = roles.get(name) or _get_exclusion_reason(column, row_count)
        lines.append(f"  # - {format_yaml(name)}  # {reason}" if reason else f"  - {format_yaml(name)}")
    return "\n".join(lines) + "\n"


def _screen_input(engine: Engine, schema: InputSchema, target: str | None) -> Exclusions:
    """Screen the columns as a run would, with the likeliest values of `target` standing for good and bad."""
    is_bad, bad_rate = None, 0.5
    if target and len((statuses := count_statuses(engine, "raw.input", target, good=())).counts) > 1:
        counts = statuses.counts  # the most frequent first
        good = next((status for status in counts if _GOOD_STATUS.search(str(status))), next(iter(counts)))
        others = [status for status in counts if status != good]
        bad = next((status for status in others if _BAD_STATUS.search(str(status))), others[0])
        is_bad = map_statuses(statuses, [str(bad)], [str(good)], default_good=False).is_bad_sql
        bad_rate = counts[bad] / (counts[bad] + counts[good])
    engine.create_relation("raw.book", render_query("dataset/provisional_book", is_bad=is_bad))
    return screen_columns(engine, Settings(), schema, bad_rate, [target] if target else [])


def _list_likely_targets(columns: list[ColumnProfile]) -> list[str]:
    """Return low-cardinality columns that are named like an outcome, then binary columns from the right."""
    candidates = [c for c in columns if 2 <= c["distinct_values"] <= _MAX_OUTCOMES and c["type"] != "date"]
    named = [c["column_name"] for c in candidates if _is_outcome_name(c["column_name"])]
    binary = [c["column_name"] for c in reversed(candidates) if c["distinct_values"] == 2]
    return list(dict.fromkeys([*named, *binary]))[:4]


def _is_outcome_name(name: str) -> bool:
    """A name such as `prior_default` is about the applicant's history."""
    return bool(_BARE_OUTCOME.fullmatch(name) or (_OUTCOME.search(name) and not _HISTORY.search(name)))


def _format_value_counts(connection: duckdb.DuckDBPyConnection, name: str) -> str:
    query = render_sql("value_counts", relation="raw.input", cell=quote_identifier(name))
    counts = connection.execute(query).fetchall()
    values = (f"{' '.join((format_value(value) or 'empty').split())} ({count:,})" for value, count, _ in counts)
    return "".join(filter(str.isprintable, format_list(values, _MAX_OUTCOMES + 1)))


def _get_exclusion_reason(column: ColumnProfile, row_count: int) -> str | None:
    if column["distinct_values"] == 0:
        return "empty"
    if column["distinct_values"] == 1 and not column["missing_share"]:
        return "constant"
    if column["type"] == "date":
        return "a date"
    if column["type"] == "text" and column["distinct_values"] > max(50, row_count * (1 - column["missing_share"]) / 4):
        return "free text or an identifier"
    return None


def _format_suggestion(setting: str, column: str | None, description: str) -> str:
    return f"# {setting}: {format_yaml(column) if column else 'COLUMN'}  # {description}"
