import json
import os
import shutil
from pathlib import Path

import pytest

import cutline
from helpers import SMALL_SETTINGS, generate_book


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each process that needs the demo spends ten seconds on it."""
    for item in items:
        if "demo_directory" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data():
    """Return the CUTLINE_DATA directory of real credit files, which are not redistributed."""
    if "CUTLINE_DATA" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set CUTLINE_DATA to the folder of real credit files")
    return Path(os.environ["CUTLINE_DATA"]).resolve()


@pytest.fixture(scope="session")
def published(data):
    """Return a loader for published results in the `reference` directory next to CUTLINE_DATA."""
    return lambda name: json.loads((data.parent / "reference" / f"{name}.json").read_text())["published"]


@pytest.fixture(scope="session")
def demo_directory(tmp_path_factory):
    """Run the demo once. Tests that modify it use a `shutil.copytree` copy."""
    directory = tmp_path_factory.mktemp("demo")
    cutline.demo(directory)
    return directory


@pytest.fixture(scope="session")
def small_project_directory(tmp_path_factory):
    """A small project, run once, with a file, a cutline.yml, two models, a segmentation and clusters."""
    directory = tmp_path_factory.mktemp("small")
    generate_book().to_csv(directory / "loans.csv", index=False)
    (directory / "cutline.yml").write_text(SMALL_SETTINGS)
    cutline.run(folder=directory)
    return directory


@pytest.fixture
def project(small_project_directory, tmp_path, monkeypatch):
    """Copy the small project and make the copy the working directory."""
    directory = shutil.copytree(small_project_directory, tmp_path / "project")
    monkeypatch.chdir(directory)
    return directory
