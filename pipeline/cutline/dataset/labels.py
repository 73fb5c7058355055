"""The mapping from a status to an outcome, for books and outcomes files alike. Nothing is guessed."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
lazy from difflib import get_close_matches

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column, normalize_name, quote_double, quote_literal, split_words
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import qualify_column
from cutline.settings.schema import Settings

MAX_STATUSES = 100
EMPTY_STATUS = "(empty)"  # as a `good` value, for files that mark only the bads
_BOOLEANS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# Usual words for a loan that has not ended, or an application that never became one.
_OPEN_STATUS = re.compile(
    r"\b(current|open|active|performing|live|running|ongoing|outstanding|in (repayment|progress)|repaying|up to date"
    r"|issued|pending|unknown|late|grace|delinquent|arrears|past due|overdue|dpd|collections?|forbearance|deferred"
    r"|declined|rejected|withdrawn|cancell?ed|not taken up)\b"
)
_ENDED_STATUS = re.compile(
    r"\b(non|not(?! taken)|default\w*|charge\w*|writ\w+|closed|paid|repaid|settled|bankrupt\w*)\b"
)

type Status = str | float


@dataclass(frozen=True)
class Statuses:
    """The values of a target column."""

    column: str
    sql: str  # over `loan`
    counts: dict[Status, int]

    @property
    def summary(self) -> str:
        count = f"over {MAX_STATUSES}" if len(self.counts) > MAX_STATUSES else len(self.counts)
        return f'Column "{self.column}" has {count} values: {format_counts(self.counts)}.'

    @property
    def are_boolean(self) -> bool:
        return all(_parse_boolean(status) in (0, 1) for status in self.counts)


@dataclass(frozen=True)
class OutcomeMapping:
    bad: list[Status]
    good: list[Status]
    unmapped: dict[Status, int]
    status_sql: str
    is_bad_sql: str


def count_statuses(engine: Engine, relation: str, target: str, good: Sequence[str], where: str = "true") -> Statuses:
    sql = qualify_column(target)
    if EMPTY_STATUS in map(normalize_name, good):
        sql = f"coalesce(cast({sql} as varchar), {quote_literal(EMPTY_STATUS)})"
    statuses = Statuses(target, sql, count_values(engine, relation, sql, where))
    if len(statuses.counts) > MAX_STATUSES:
        raise CutlineError(f"{statuses.summary}\nThat is too many for an outcome. Set `target` to a status column.")
    return statuses


def map_statuses(statuses: Statuses, bad: Sequence[str], good: Sequence[str], *, default_good: bool) -> OutcomeMapping:
    """Match `bad` and `good` to the statuses. With `default_good`, if no good matches, all that is not bad is good."""
    bad_values, good_values = _match_statuses(bad, statuses.counts), _match_statuses(good, statuses.counts)
    if default_good and not good_values:
        good_values = [status for status in statuses.counts if status not in bad_values]
    if overlap := set(bad_values) & set(good_values):
        raise CutlineError(f'"{_format_status(overlap.pop())}" is listed as both bad and good. Set --bad and --good.')
    unmapped = {status: count for status, count in statuses.counts.items() if status not in bad_values + good_values}
    bad_sql, good_sql = ([*map(_quote_status, values)] for values in (bad_values, good_values))
    sql = render_query("dataset/outcome", status=statuses.sql, bad_values=bad_sql, good_values=good_sql)
    return OutcomeMapping(bad_values, good_values, unmapped, statuses.sql, sql)


def label_book(statuses: Statuses, bad: Sequence[str], good: Sequence[str]) -> tuple[OutcomeMapping, list[Notice]]:
    """Map the book's statuses, which must include a bad and a good."""
    counts, summary = statuses.counts, statuses.summary
    if len(counts) < 2:
        raise CutlineError(
            f'Column "{statuses.column}" has {f"only {format_counts(counts)}" if counts else "no values"}. Models need '
            f'bads and goods: check `target` and `where`. If an empty cell means good, set --good "{EMPTY_STATUS}".'
        )
    if not bad:
        raise CutlineError(
            f"{summary}\nSay which are bad, with --bad VALUE. It is never guessed: some files code bad as 0."
        )
    if not good and len(counts) > 2:
        raise CutlineError(f"{summary}\nSay which are good, with --good VALUE. Others are scored but not counted.")
    mapping, notices = map_statuses(statuses, bad, good, default_good=not good), []
    unmapped = [normalize_name(_format_status(status)) for status in mapping.unmapped]
    for setting, texts, matched in (("bad", bad, mapping.bad), ("good", good, mapping.good)):
        for text in (text for text in texts if not _match_statuses([text], counts)):
            # A status may be absent from this extract, but one that is close to an unmapped status is a typo.
            if not matched or get_close_matches(normalize_name(text), unmapped, cutoff=0.8):
                raise CutlineError(f'{setting}: no loan has "{text}". {summary} Use one of these.')
            notices.append(Notice("status_absent", f'No loan has the {setting} value "{text}".'))
    if not mapping.good:
        raise CutlineError(f"{summary} All are listed as bad, so none is good. Shorten `bad`.")
    return mapping, notices


def list_new_statuses(mapping: OutcomeMapping, open_statuses: Sequence[str]) -> dict[Status, int]:
    """Return the unmapped statuses that are neither among `open_statuses` nor usual words for an open loan."""
    named = _match_statuses(open_statuses, mapping.unmapped)

    def is_open(status: Status) -> bool:
        words = " ".join(split_words(_format_status(status)))
        return status in named or bool(_OPEN_STATUS.search(words) and not _ENDED_STATUS.search(words))

    return {status: count for status, count in mapping.unmapped.items() if not is_open(status)}


def bind_declined(engine: Engine, settings: Settings, schema: InputSchema) -> str:
    """Return SQL, which is never NULL, for whether a row's status is one of `declined`."""
    target = find_column(settings.target or "", schema.types, "target")
    statuses = count_statuses(engine, "raw.input", target, settings.declined)
    for text in settings.declined:
        if not (matches := _match_statuses([text], statuses.counts)):
            raise CutlineError(f'declined: no row has "{text}". {statuses.summary} Use one of these.')
        if set(matches).intersection(_match_statuses([*settings.bad, *settings.good], statuses.counts)):
            raise CutlineError(f'declined: "{text}" is also listed as bad or good. Remove it from one of them.')
    return f"coalesce({map_statuses(statuses, settings.declined, [], default_good=False).is_bad_sql}, false)"


def count_values(engine: Engine, relation: str, expression: str, where: str) -> dict[Status, int]:
    """Return the row counts of the most frequent values, up to MAX_STATUSES + 1 of them."""
    rows = engine.run_query("dataset/count_values", relation=relation, value=expression, where=where, top=MAX_STATUSES)
    return {row["value"]: row["row_count"] for row in rows}


def format_counts(counts: Mapping[Status, int]) -> str:
    return format_list((f"{_format_status(status)} ({count:,})" for status, count in counts.items()), 10)


def _match_statuses(texts: Sequence[str], statuses: Collection[Status]) -> list[Status]:
    """`yes` matches Yes, and `1` matches 1.0. If nothing matches in that way, yes, true and 1 are equivalent."""
    matches = []
    for text in texts:
        exact = [status for status in statuses if _normalize_status(status) == _normalize_status(text)]
        matches += exact or [status for status in statuses if _parse_boolean(status) == _parse_boolean(text)]
    return matches


def _normalize_status(status: Status) -> Status:
    try:
        return float(status)
    except ValueError:
        return normalize_name(str(status))


def _parse_boolean(status: Status) -> Status:
    return _BOOLEANS.get(normalize_name(str(status)), _normalize_status(status))


def _format_status(status: Status) -> str:
    return status if isinstance(status, str) else f"{status:g}"


def _quote_status(status: Status) -> str:
    return quote_literal(status) if isinstance(status, str) else quote_double(status)
