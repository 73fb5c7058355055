"""The SQL files of sql/prepare/, which join a project's `sources` before anything is parsed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.runner.graph import Plan, compile_plan
from cutline.runner.project import SqlProject, read_own_files
from cutline.runner.templates import CompiledQuery
from cutline.settings.project import Project
lazy from cutline.runner.references import UNKNOWN_TABLES

PREPARE_DIRECTORY = "prepare"


class PrepareProject(SqlProject):
    """The project's macros, with the files of sql/prepare/ as its only models."""

    def __init__(self, own_files: Mapping[str, str]) -> None:
        directories = (f"{PREPARE_DIRECTORY}/", "macros/")
        super().__init__({path: text for path, text in own_files.items() if path.startswith(directories)})
        self.models = {file.name: file for file in self.files if file.directory == PREPARE_DIRECTORY}
        self.yaml_files = [(path, text) for path, text in self.yaml_files if path.startswith(directories[0])]
        self.data_tests = {}


def read_model_files(project: Project) -> dict[str, str]:
    """Return the project's own files for the warehouse. Without `sources`, sql/prepare/ holds views like any other."""
    files = read_own_files(project.directory)
    if not project.settings.sources:
        return files
    return {path: text for path, text in files.items() if not path.startswith(f"{PREPARE_DIRECTORY}/")}


def compile_prepare_plan(project_directory: Path, path: Path, source_names: Collection[str]) -> Plan:
    """Return the model in `path`, last, after the models that it reads. Their `sources` are `schema.name`."""
    project = PrepareProject(read_own_files(project_directory))
    files = {(project_directory / file.label).resolve(): file for file in project.models.values()}
    if not (target := files.get(path.resolve())):
        hint = suggest_choice(path.name, (file.label for file in files.values())) if files else ""
        raise CutlineError(f"There is no {path.name} in sql/prepare/, where SQL that joins `sources` belongs. {hint}")
    for name in project.models.keys() & source_names:
        raise CutlineError(f'{project.models[name].label} has the same name as the source "{name}". Rename one.')
    plan, required = compile_plan(project, {}), {target.name}
    for name, model in reversed(plan.models.items()):
        required |= model.parents if name in required else set()
    models = {name: model for name, model in plan.models.items() if name in required}
    for model in models.values():
        model.sources = _resolve_sources(model, source_names)
    return replace(plan, models=models)


def list_source_names(model: CompiledQuery) -> list[str]:
    return sorted({relation.partition(".")[2] for relation in model.sources})


def _resolve_sources(model: CompiledQuery, source_names: Collection[str]) -> set[str]:
    relations = {relation.lower() for relation in model.sources - {UNKNOWN_TABLES}}
    if UNKNOWN_TABLES in model.sources:
        relations |= {f"main.{word}" for word in re.findall(r"\w+", model.sql.lower()) if word in source_names}
    for relation in sorted(relations):
        if (name := relation.partition(".")[2]) not in source_names:
            hint = suggest_choice(name, source_names) if source_names else ""
            raise CutlineError(
                f'{model.file.label} reads "{name}", which is neither in `sources` nor in sql/prepare/. {hint}'.strip()
            )
    return relations
