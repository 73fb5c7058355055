import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cutline
from cutline.cli.main import main
from cutline.settings.schema import Settings
from helpers import fetch_row, generate_book, invoke_cli

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", main.commands)
def test_each_command_has_an_example_and_docs(command):
    assert f"cutline {command}" in invoke_cli(command, "--help").output.split("Example")[1]
    assert f"cutline {command}" in (ROOT / "docs" / "commands.md").read_text()


def test_each_setting_is_documented():
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("settings.md", "files.md"))
    assert [name for name in Settings.model_fields if f"`{name}`" not in pages] == []


NUMERIC_LIBRARIES = {"numpy", "pandas", "pyarrow", "pydantic", "sklearn"}


@pytest.mark.parametrize(
    ("arguments", "forbidden"),
    [
        (["--help"], {*NUMERIC_LIBRARIES, "duckdb", "jinja2", "rich"}),
        (["query", "from strategy"], {*NUMERIC_LIBRARIES, "jinja2", "rich"}),
        (["report"], NUMERIC_LIBRARIES),
        (["export", "--to", "out"], {*NUMERIC_LIBRARIES, "jinja2", "psycopg", "xlsxwriter"}),
        (["export", "--to", "out", "--format", "csv"], NUMERIC_LIBRARIES),
        (["export", "--to", "out.xlsx"], NUMERIC_LIBRARIES),
    ],
)
def test_command_does_not_import_unused_libraries(project, arguments, forbidden):
    command = [sys.executable, "-X", "importtime", "-m", "cutline", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "click" in imported
    assert imported & forbidden == set()


def test_list_settings_are_repeatable_flags():
    is_repeatable = {option.name: option.multiple for option in main.commands["run"].flags}
    assert all(is_repeatable[name] for name in ("bad", "missing", "models", "predictors", "cluster_on"))
    assert not any(is_repeatable[name] for name in ("target", "policies", "predictor_cost", "alerts"))


def test_views_lists_views_and_describes_one(project):
    assert "strategy" in invoke_cli("views").stdout.split()
    assert "Read by:" in invoke_cli("views", "strategy").stdout


def test_run_with_only_flags_prints_decision_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generate_book().to_parquet("loans.parquet")
    result = invoke_cli(
        *("run", "loans.parquet", "--target", "status", "--bad", "bad", "--models", "four,simple"),
        *("--model", "{name: '[b]ratio', kind: imported, column: debt, scale: higher_is_riskier}"),
        *("--policies", "{mine: {accept_rate: 0.6}}", "--policy", "mine"),
        *("--gain", "0.3 * amount", "--loss", "amount"),
    )
    headline = fetch_row(cutline.connect(), "headline")
    assert result.stdout.startswith(f"Use model {headline.model} (")
    for text in (f"{headline.profit_per_1000:.2f}", "accept everyone", "0.3 * amount", "[b]ratio", "policy mine"):
        assert text in result.stdout
    assert "\x1b" not in result.output
    assert result.stderr == ""


def test_an_error_is_one_message_and_keeps_the_warehouse(project):
    before = Path("warehouse.duckdb").read_bytes()
    result = invoke_cli("run", "--segments", "regoin")
    assert result.exit_code == 1
    assert result.stderr == 'Error: segments: there is no column "regoin". Did you mean "region"?\n'
    assert Path("warehouse.duckdb").read_bytes() == before


def test_query_prints_a_table_csv_or_json(project):
    sql = "select '=1+1' as note, -1234.5::double as profit, null as gap"
    assert invoke_cli("query", sql).stdout.splitlines()[2].split() == ["=1+1", "-1,234.50", "NULL"]
    assert invoke_cli("query", sql, "--format", "csv").stdout == "note,profit,gap\n'=1+1,-1234.5,\n"
    assert json.loads(invoke_cli("query", sql, "--format", "json").stdout) == [
        {"note": "=1+1", "profit": -1234.5, "gap": None}
    ]


@pytest.mark.parametrize(
    "sql", ["drop view gains", "copy gains to 'out.csv'", "from read_csv('loans.csv')", "from gians"]
)
def test_a_query_can_only_read_the_warehouse(project, sql):
    assert invoke_cli("query", sql).exit_code == 1
    assert not Path("out.csv").exists()


def test_the_demo_never_overwrites_a_project(project):
    settings = Path("cutline.yml").read_text()
    assert "would overwrite" in invoke_cli("demo").stderr
    assert Path("cutline.yml").read_text() == settings
    shutil.move("cutline.yml", "other.yml")
    assert "warehouse.duckdb" in invoke_cli("demo").stderr


def test_the_demo_prices_four_predictors_against_twelve(demo_directory):
    warehouse = cutline.connect(demo_directory)
    profit = warehouse.view("model_comparison").set_index("model").profit_per_1000
    gap = profit.twelve - profit.four
    assert f"earn {gap:,.0f} more per 1,000 than 4 (four)" in warehouse.summary().price_of_simplicity
    assert f"stop paying if each costs {gap / 8000:.2f} per" in warehouse.summary().price_of_simplicity


def test_every_demo_scorecard_predictor_affects_the_score(demo_directory):
    warehouse = cutline.connect(demo_directory)
    assert warehouse["scorecard"].groupby("predictor").points.nunique().min() > 1
