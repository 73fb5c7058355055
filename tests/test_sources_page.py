"""The worked example of docs/sources.md runs as it is written."""

import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from helpers import invoke_cli

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.slow
def test_three_tables_become_a_decided_batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "sources.md").read_text("utf-8")
    with closing(sqlite3.connect("bank.db")) as database:
        database.executescript((DOCS / "examples/bank.sql").read_text("utf-8"))
        expected_ids = pd.read_sql("select * from applications where applied_on like '2026%'", database).application_id
    Path("sql/prepare").mkdir(parents=True)
    for name, text in re.findall(r"^```(?:yaml|sql)\n(?:#|--) (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        Path(name).write_text(text)
    for command, output in re.findall(r"^\$ cutline (.*?)\n(.*?)(?=^\$ |^```)", page, re.MULTILINE | re.DOTALL):
        result = invoke_cli(*shlex.split(command))
        assert result.exit_code == 0, result.output
        assert set(output.splitlines()) - {"..."} <= set(result.output.splitlines())
    decisions = pd.read_csv("january.csv")
    assert decisions.account_id.tolist() == expected_ids.tolist()
    assert set(decisions.decision) == {"accept", "reject"}
