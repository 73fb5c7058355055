"""What is known of a file before it is opened, and the matching of its column names to the expected ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list, suggest_choice
from cutline.common.identifiers import normalize_name
from cutline.ingest.raw_table import MAX_COLUMNS, build_column_names
from cutline.ingest.schema import InputSchema
from cutline.settings.reading import ReadOptions


@dataclass(frozen=True)
class ReadRequest:
    """Keys are normalized column names."""

    options: ReadOptions
    expected_keys: Collection[str]
    number_keys: Collection[str] = ()  # columns whose numbers are never replaced by their value labels
    schema: InputSchema | None = None  # the book's, if the file is a later batch
    required_keys: frozenset[str] = frozenset()
    hints: Mapping[str, Any] = field(default_factory=dict)  # the book's layout settings, used where the file fits them

    @property
    def is_batch(self) -> bool:
        return self.schema is not None

    def matches_header(self, labels: Sequence[str]) -> bool:
        """Return whether a header with these labels would give every required column."""
        names = build_column_names("", labels[:MAX_COLUMNS])
        return set(map(fold_name, self.required_keys)) <= set(map(fold_name, names))

    def fits_row(self, fields: Sequence[str]) -> bool:
        """Return whether the row gives every required column, as a header or as a row of a file without one."""
        return self.matches_header(fields) or self.matches_header([""] * len(fields))

    def get_keys(self, names: Sequence[str]) -> list[str]:
        """Return the key by which each of a file's columns is requested."""
        known_names = self.schema.types if self.schema else ()
        return list(map(normalize_name, respell_names(names, self.expected_keys, known_names)))


def choose_table(database: str, names: Collection[str], choice: str | None, hint: str | None = None) -> str:
    """Return the one of `names` that the `table` setting means. Without it, that is `hint`, or the only table."""
    if not names:
        raise CutlineError(f"{database} has no tables.")
    key = normalize_name(choice or hint or "").removeprefix("main.")
    matches = [choice] if choice is not None and choice in names else [n for n in names if normalize_name(n) == key]
    if choice is not None and not matches:
        raise CutlineError(f'table: {database} has no table "{choice}". {suggest_choice(choice, names)}')
    name, *others = matches or names
    if others:
        raise CutlineError(f"{database} has several tables: {format_list(matches or names)}. Set `table`.")
    return name


def fold_name(name: str) -> str:
    """Return a key that is the same for loan_id, Loan Id and LoanID."""
    return re.sub(r"[\s_.-]+", "", unicodedata.normalize("NFKC", name).lower())


def respell_names(names: Sequence[str], expected_names: Iterable[str], known_names: Iterable[str] = ()) -> list[str]:
    """Give each absent expected name to the one column that differs from it only in punctuation, if there is one."""
    expected = {normalize_name(name): name for name in expected_names}
    keys, reserved_keys = set(map(normalize_name, names)), {*expected, *map(normalize_name, known_names)}
    absent = {fold_name(key): name for key, name in sorted(expected.items()) if key not in keys}
    candidates = {name: fold_name(name) for name in names if normalize_name(name) not in reserved_keys}
    counts = Counter(candidates.values())
    respelled = {name: absent[key] for name, key in candidates.items() if key in absent and counts[key] == 1}
    return [respelled.get(name, name) for name in names]
