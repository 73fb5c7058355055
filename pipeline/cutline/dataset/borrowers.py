"""Which accounts belong to one borrower, and so share a split and a fold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from cutline.common.arrays import to_numpy
from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column, normalize_name, split_words
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.engines.protocol import Engine
from cutline.ingest.schema import LoadResult
from cutline.settings.schema import Settings
from cutline.training.predictors import MIN_LEVEL_ROWS, Array

NO_BORROWER = "none"
HEAD_ROWS = 20_000
# A pattern that more accounts share is common, not one borrower's.
MAX_PATTERN_ACCOUNTS = 25
# Two accounts match if they agree on this share of their information, and on more than chance gives any pair.
MIN_SHARED_INFORMATION = 0.4
MIN_MATCHED_SHARE = 0.005
_ANCHOR_COUNT = 5
_BORROWER_NAME = re.compile(
    r"(\w+ )?(borrower|customer|cust|client|member|applicant|obligor|debtor|person|party|user|household)"
    r" ?(id|no|nr|nbr|num|number|key|ref|reference|code)?|(sk )?id (borrower|customer|client)|ssn|cif( \w+)?"
    r"|(national|tax) (id|number)|social security( n\w+)?"
)


@dataclass(frozen=True)
class BorrowerKey:
    columns: tuple[str, ...]
    is_identifier: bool  # as opposed to a pattern of predictors
    max_accounts: int | None = None  # a value that more accounts share is a placeholder


def find_borrower_key(engine: Engine, settings: Settings, loaded: LoadResult, where: str) -> BorrowerKey | None:
    """Return the `borrower` setting, or else a repeating customer identifier, or else a repeating pattern."""
    types = loaded.schema.types
    if settings.borrower:
        is_disabled = normalize_name(settings.borrower) == NO_BORROWER
        return None if is_disabled else BorrowerKey((find_column(settings.borrower, types, "borrower"),), True)
    roles = {normalize_name(getattr(settings, role) or "") for role in ("id", "target", "weight", "split_column")}
    names = [name for name in loaded.schema.list_inputs(types) if normalize_name(name) not in roles]
    row_count = sum(loaded.row_counts)
    for name in (name for name in names if _BORROWER_NAME.fullmatch(" ".join(split_words(name)))):
        (row,) = engine.run_query("dataset/distinct_count", column=name, where=where)
        if max(MIN_LEVEL_ROWS, row["value_count"] / 50) < row["distinct_count"] < row["value_count"]:
            return BorrowerKey((name,), True, max(2 * MAX_PATTERN_ACCOUNTS, row_count // 100))
    if len(names) < 3:
        return None
    starts = np.cumsum([0, *loaded.row_counts[:-1]]).tolist()
    head = engine.fetch_table(
        render_query("dataset/input_head", columns=names, where=where, starts=starts, size=HEAD_ROWS)
    )
    columns = find_repeated_pattern(head, len(head) / row_count)
    return BorrowerKey(tuple(columns), False, MAX_PATTERN_ACCOUNTS) if columns else None


def find_repeated_pattern(table: pa.Table, sampled_share: float) -> list[str]:
    """Return the columns on which accounts that match beyond chance agree, or none if too few accounts match."""
    columns: dict[bytes, tuple[str, Array]] = {}
    for name in table.column_names:
        encoded = table[name].combine_chunks().dictionary_encode(null_encoding="encode")
        # A column that never repeats, such as a loan number, is no evidence, and neither is a copy of another.
        if len(encoded.dictionary) < len(table):
            columns.setdefault((indices := to_numpy(encoded.indices)).tobytes(), (name, indices))
    if len(columns) < 3:
        return []
    names, codes = [name for name, _ in columns.values()], np.array([indices for _, indices in columns.values()])
    counts = [np.bincount(column) for column in codes]
    anchors = sorted(range(len(codes)), key=lambda index: -len(counts[index]))[:_ANCHOR_COUNT]
    first, second = _list_candidate_pairs([(codes[index], counts[index]) for index in anchors])
    agrees = np.array([column.take(first) == column.take(second) for column in codes])
    keep = agrees.sum(axis=0) >= 3
    first, agrees = first[keep], agrees.compress(keep, axis=1)
    # A value's information is minus the log of the chance that another account has it.
    information = np.array(
        [np.log(len(table) / count)[column[first]] for column, count in zip(codes, counts, strict=True)]
    )
    chance_level, shared = np.log(len(table) ** 2 / 2), (agrees * information).sum(axis=0)
    is_match = (shared > chance_level) & (shared >= MIN_SHARED_INFORMATION * information.sum(axis=0))
    is_key = agrees[:, is_match].sum(axis=1) >= 0.9 * is_match.sum()
    # Correlated columns make chance matches, but on different columns each time. So the key must suffice by itself.
    is_match = is_match & agrees[is_key].all(axis=0) & (information[is_key].sum(axis=0) > chance_level)
    if is_match.sum() < max(10, MIN_MATCHED_SHARE * len(table) * sampled_share):
        return []
    return list(compress(names, is_key))


def _list_candidate_pairs(anchors: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Return the rows that share a rare value of an anchor column, and are adjacent when sorted by the anchors."""
    row_count, pairs = len(anchors[0][0]), []
    for index, (codes, counts) in enumerate(anchors):
        order = np.argsort(codes.astype(np.int64) * row_count + anchors[index - 1][0])
        first, second = order[:-1], order[1:]
        is_pair = (codes[first] == codes[second]) & (counts[codes[first]] <= max(MAX_PATTERN_ACCOUNTS, row_count / 50))
        pairs.append((np.minimum(first, second) * row_count + np.maximum(first, second))[is_pair])
    return np.divmod(np.unique(np.concatenate(pairs)), row_count)


def report_borrowers(engine: Engine, key: BorrowerKey, is_detected: bool) -> list[Notice]:
    (row,) = engine.run_query("dataset/borrower_counts")
    evidence = f"share a {key.columns[0]}" if key.is_identifier else f"agree on {format_list(key.columns, 4)}"
    message = (
        f"{row['account_count']:,} loans {evidence}, so they count as {row['borrower_count']:,} borrowers, each kept "
        f"in one split. To override that, set `borrower` to a column or to {NO_BORROWER}."
    )
    return [Notice("borrowers_grouped", message, columns=key.columns)] if is_detected and row["borrower_count"] else []


def check_validation_copies(engine: Engine, settings: Settings, loaded: LoadResult) -> None:
    """Raise if `validation_data` repeats the data's rows, beyond how often those repeat each other."""
    columns = [name for name in loaded.schema.types if normalize_name(name) != normalize_name(settings.id or "")]
    (row,) = engine.run_query("dataset/validation_copies", columns=columns, data_row_count=loaded.row_counts[0])
    if row["is_identical"] or row["copied_share"] > row["chance_share"] + 0.2:
        raise CutlineError(
            f"validation_data: {row['copied_share']:.0%} of its rows are also in the data, so models would be judged "
            "on loans that they were trained on. Name a file of other loans, or remove `validation_data`."
        )
