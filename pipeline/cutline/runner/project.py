"""Discovery of SQL and YAML files: the built-in ones, and a project's own, which replace those of the same name."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath

from cutline.common.errors import CutlineError
from cutline.common.templates import BUILT_IN_SQL, QUERIES_DIRECTORY
from cutline.settings.yaml_loader import read_yaml

RENAMED = read_yaml(BUILT_IN_SQL / "renamed.yml")
_DBT_OUTPUT_DIRECTORIES = {"target", "logs", "dbt_packages"}
_SUFFIXES = {".sql", ".yml", ".yaml"}
_PRIVATE_DIRECTORIES = {"staging", "intermediate"}


@dataclass(frozen=True)
class SqlFile:
    name: str
    directory: str  # the first path component under sql/
    label: str  # the path in error messages
    text: str
    is_built_in: bool

    @property
    def is_public(self) -> bool:
        return self.directory not in _PRIVATE_DIRECTORIES

    @property
    def kind(self) -> str:
        return self.directory if self.directory in ("macros", "tests") else "models"


class SqlProject:
    def __init__(self, own_files: Mapping[str, str]) -> None:
        """`own_files` is the result of `read_own_files`."""
        self.own_files = dict(own_files)
        layers = [(_read_built_in_files(), True), (self.own_files, False)]
        self.files = [file for texts, is_built_in in layers for file in _list_sql_files(texts, is_built_in)]
        self.yaml_files = [(path, text) for texts, _ in layers for path, text in texts.items() if not _is_sql(path)]
        self.data_tests = {file.name: file for file in self.files if file.kind == "tests"}
        self.models: dict[str, SqlFile] = {}
        for file in (file for file in self.files if file.kind == "models"):
            # A replacement is public or private like its original, wherever it is saved.
            self.models[file.name] = replace(file, directory=self.models.get(file.name, file).directory)

    def compute_hash(self) -> str:
        texts = [f"{file.label}\0{file.text}" for file in self.files] + [text for _, text in self.yaml_files]
        return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def check_renamed(kind: str, name: str, prefix: str = "") -> None:
    if new_name := RENAMED[kind].get(name):
        raise CutlineError(f'{prefix}the built-in "{name}" was renamed to "{new_name}". Use it, then `cutline build`.')


def read_own_files(project_directory: Path) -> dict[str, str]:
    """Return the text of each SQL and YAML file in the project's sql/, by relative path."""
    root = project_directory / "sql"
    return {} if root.resolve() == BUILT_IN_SQL.resolve() else _read_files(root, _DBT_OUTPUT_DIRECTORIES)


@cache
def _read_built_in_files() -> dict[str, str]:
    return _read_files(BUILT_IN_SQL, {*_DBT_OUTPUT_DIRECTORIES, QUERIES_DIRECTORY})


def _read_files(root: Path, excluded_directories: set[str]) -> dict[str, str]:
    texts = {}
    paths = []
    for directory, subdirectories, names in root.walk():
        excluded = excluded_directories if directory == root else ()
        # Hidden directories include .ipynb_checkpoints.
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".") and name not in excluded]
        paths += [directory / name for name in names if not name.startswith(".")]
    for path in sorted(paths):
        if path.suffix.lower() in _SUFFIXES:
            relative = "/".join(path.parts[len(root.parts) :])
            try:
                texts[relative] = path.read_text("utf-8-sig")
            except UnicodeDecodeError as error:
                raise CutlineError(f"sql/{relative} is not UTF-8 text. Save it as UTF-8.") from error
    return texts


def _is_sql(path: str) -> bool:
    return path.lower().endswith(".sql")


def _list_sql_files(texts: Mapping[str, str], is_built_in: bool) -> list[SqlFile]:
    files: dict[tuple[str, str], SqlFile] = {}
    for path in map(PurePosixPath, filter(_is_sql, texts)):
        label = f"{'cutline/' if is_built_in else ''}sql/{path}"
        directory = path.parts[0] if len(path.parts) > 1 else ""
        file = SqlFile(path.stem.lower(), directory, label, texts[str(path)], is_built_in)
        if file.kind == "models" and not file.name.isidentifier():
            raise CutlineError(f"{label}: name a model with letters, digits and _, and start with a letter.")
        if file.kind != "macros":
            check_renamed("files", file.name, f"{label}: ")
        if (duplicate := files.setdefault((file.kind, file.name), file)) is not file:
            raise CutlineError(f"{label} has the same name as {duplicate.label}. Rename one.")
    return list(files.values())
