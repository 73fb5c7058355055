"""User SQL. One full build covers valid files; error cases build only the files under test."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

import cutline
from cutline.common.errors import CutlineError, DataTestError
from cutline.engines.duckdb import DuckDBEngine
from cutline.runner.data_tests import run_data_tests
from cutline.runner.executor import build_models
from cutline.runner.graph import compile_plan
from cutline.runner.project import SqlProject, read_own_files
from cutline.warehouse.reader import open_warehouse
from cutline.warehouse.state import read_state
from helpers import invoke_cli

PAGE = (Path(__file__).parents[2] / "docs/sql.md").read_text("utf-8")
EXAMPLES = re.findall(r"`sql/([\w/]+\.\w+)`[^`]*?(?:`select`[^`]*)?```\w+\n(.*?)```", PAGE, re.DOTALL)
USER_SQL_FILES = dict(EXAMPLES) | {
    "marts/Top_Decile.sql": (
        "\ufeff-- From Windows\r\nWITH Gains AS (SELECT * FROM Gains)\r\nFROM gains WHERE decile = 1; -- end"
    ),
    "marts/.ipynb_checkpoints/Top_Decile-checkpoint.sql": "not SQL",
    "marts/notes.yaml": """
        version: 2
        models:
          - name: top_decile
            description: The analyst's riskiest tenth.
            meta: {grain: [model, split]}
            columns: [{name: lift, description: Times the book's rate.}, {name: bads, description: }]
          - {name: by_region, config: {meta: {account_level: false, grain: region}}}
          - {name: profit, columns: [{name: profit, description: In euros.}]}
    """,
    "macros/mine.sql": "{% macro in_millions(x) %}{{ ratio(x, '1e6') }}{% endmacro %}",
    "intermediate/int_lent.sql": "select sum(amount) as lent, count(*) as loans from {{ ref('accounts') }}",
    "lent.sql": "select {{ in_millions('lent') }} as millions, sum(loans) over () as loans from int_lent",
    "by_region.sql": "select region, count(*) as loans from {{ source('raw', 'input') }} group by all",
    "worst_loans.sql": "select account_id as loan, pd from main.scores order by pd desc limit 5",
    "wide.sql": "pivot (select model, split, auc from concordance) on split using max(auc)",
    "against_target.sql": "select profit_per_1000 - target as gap from headline, targets",
    "run_count.sql": "select count(*) as runs from runs",
    "order.sql": "select 1 as one",
    "canonical_axes.sql": "select *, 'mine' as whose from {{ source('raw', 'canonical_axes') }}",
    "tests/enough_loans.sql": "-- A book needs 100 loans.\nselect * from lent where loans < 100;",
}


def write_sql_files(directory, files):
    for name, text in files.items():
        (path := directory / "sql" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture(scope="module")
def custom_warehouse(small_project_directory, tmp_path_factory):
    directory = shutil.copytree(small_project_directory, tmp_path_factory.mktemp("analyst") / "project")
    write_sql_files(directory, USER_SQL_FILES)
    with duckdb.connect(directory / "warehouse.duckdb") as connection:
        connection.execute("create table targets as select 100 as target")
    return cutline.build(folder=directory)


@pytest.fixture(scope="module")
def variables(small_project_directory):
    with open_warehouse(small_project_directory / "warehouse.duckdb") as reader:
        return read_state(reader).variables


@pytest.fixture
def build_user_sql(tmp_path, variables):
    """Return a function that builds and tests only `files`, against a one-row `gains` table."""

    def build_user_sql(files):
        write_sql_files(tmp_path, files)
        plan = compile_plan(SqlProject(read_own_files(tmp_path)), variables)
        models, data_tests = (
            {name: query for name, query in queries.items() if not query.file.is_built_in}
            for queries in (plan.models, plan.data_tests)
        )
        connection = duckdb.connect().execute(
            "create schema core; create table core.gains as select 'a' as model, 1 as lift"
        )
        build_models(DuckDBEngine(connection), replace(plan, models=models, data_tests=data_tests))
        run_data_tests(DuckDBEngine(connection), replace(plan, models=models, data_tests=data_tests))
        return connection

    return build_user_sql


def test_user_models_read_built_in_models_user_models_input_and_user_tables(custom_warehouse):
    assert list(custom_warehouse["top_decile"].decile) == [1] * 4
    assert custom_warehouse["lent"].millions[0] == pytest.approx(custom_warehouse["accounts"].amount.sum() / 1e6)
    assert custom_warehouse["by_region"].loans.sum() == 2000
    assert custom_warehouse["against_target"].gap[0] == custom_warehouse["headline"].profit_per_1000[0] - 100
    assert list(custom_warehouse["wide"].columns) == ["model", "train", "validation"]
    assert custom_warehouse["order"].one[0] == 1
    assert "int_lent" not in custom_warehouse.views()


def test_documented_examples_build(custom_warehouse):
    assert len(EXAMPLES) == 3
    assert custom_warehouse["big_loans"].loans.sum() == (custom_warehouse["accounts"].amount >= 10_000).sum()


def test_user_model_overrides_built_in_model_of_same_name(custom_warehouse):
    assert set(custom_warehouse["canonical_axes"].whose) == {"mine"}


def test_history_model_includes_current_run(custom_warehouse):
    assert custom_warehouse["run_count"].runs[0] == 2


def test_user_descriptions_merge_with_built_in_catalog_comments(custom_warehouse):
    with open_warehouse(custom_warehouse.path) as reader:
        column_comments = {
            name: {column["column_name"]: column["comment"] for column in reader.list_columns(name)}
            for name in reader.list_views()
        }
        assert reader.get_descriptions()["top_decile"] == "The analyst's riskiest tenth."
        assert reader.get_descriptions()["profit"]
        assert reader.read_lineage()["profit"]["grain"] == ["model", "split", "policy"]
        assert reader.list_columns("lent")[1]["data_type"] == "BIGINT"
    assert column_comments["top_decile"]["lift"] == "Times the book's rate."
    assert column_comments["top_decile"]["bads"] == column_comments["gains"]["bads"]
    assert column_comments["profit"]["profit"] == "In euros."


def test_account_level_model_is_not_exported_by_default_unless_declared_aggregate(custom_warehouse, tmp_path):
    exported = set(custom_warehouse.export(tmp_path))
    assert {"top_decile", "by_region", "wide"} <= exported
    assert not {"worst_loans", "lent", "targets"} & exported


def test_views_command_shows_description_lineage_and_compiled_sql(custom_warehouse, monkeypatch):
    monkeypatch.chdir(custom_warehouse.folder)
    assert "riskiest tenth" in invoke_cli("views").output
    output = invoke_cli("views", "TOP_DECILE").output
    for fragment in ("One row per model, split.", "Times the book's rate.", "Reads: gains", "FROM core.Gains"):
        assert fragment in output
    assert "target" in invoke_cli("views", "targets").output
    assert "Reads: accounts" in invoke_cli("views", "int_lent").output
    assert 'Did you mean "gains"' in invoke_cli("views", "gain").output


def test_macro_override_applies_inside_built_in_macros(build_user_sql):
    files = {"macros/m.sql": "{% macro ratio(a, b) %}42{% endmacro %}", "m.sql": "select {{ per_1000('1', '2') }}"}
    assert build_user_sql(files).execute("from core.m").fetchall() == [(42_000,)]


def test_override_of_private_model_stays_private(tmp_path):
    write_sql_files(tmp_path, {"stg_accounts.sql": "select 1"})
    assert not SqlProject(read_own_files(tmp_path)).models["stg_accounts"].is_public


@pytest.mark.parametrize(
    ("sql", "expected_rows"),
    [
        ("with profit as (select 5) from PROFIT", [(5,)]),
        ("with recursive ks(n) as (select 1 union all select n + 1 from ks where n < 2) from ks", [(1,), (2,)]),
        ("with a as (select lift from gains), gains as (select 9) from a, gains", [(1, 9)]),
        ("select gains.lift, 'é; from gains' from \"gains\" join main.gains g using (model)", [(1, "é; from gains")]),
        ("select (select max(lift) from gains) where exists (from gains) -- last", [(1,)]),
        ("select list_transform([lift], lambda x: x + 1)[1] from {{ ref('Gains') }};;", [(2,)]),
    ],
)
def test_unqualified_name_resolves_to_model_unless_shadowed_by_cte(build_user_sql, sql, expected_rows):
    assert build_user_sql({"m.sql": sql}).execute("from core.m").fetchall() == expected_rows


MULTILINE_MACRO = "{% macro tall() %}\n1 as a,\n2 as b,\n3 as c,\n{% endmacro %}"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m.sql": "select\n  model,\n  lfit\nfrom gains"}, r'sql/m.sql, line 3: .*"lfit"'),
        ({"m.sql": "{#\n a note\n#}\nselect\n  lfit\nfrom gains"}, r"sql/m.sql, line 5: "),
        ({"macros/t.sql": MULTILINE_MACRO, "m.sql": "select\n{{ tall() }}\nlfit\nfrom gains"}, "sql/m.sql, line 3: "),
        ({"m.sql": "select\n1,\n{{ ratio('lfit', 2) }}\nfrom gains"}, "sql/m.sql, line 3: "),
        ({"m.sql": "select\n{% for n in [1, 2] %}\n{{ n }},\n{% endfor %}\nlfit\nfrom gains"}, "m.sql, line 5: "),
        ({"m.sql": "select model\nfrom gains\nwhere lift > > 1"}, "sql/m.sql, line 3: Parser Error"),
        ({"m.sql": "select *\nfrom gians"}, "sql/m.sql, line 2: .*gians"),
        ({"m.sql": "select\ncast(model as int)\nfrom gains"}, "sql/m.sql, line 2: Conversion"),
        ({"m.sql": "select *\nfrom {{ ref('gain') }}"}, 'sql/m.sql, line 2: .*Did you mean "gains"'),
        ({"m.sql": "select\n\n{{ var('gian') }}"}, 'sql/m.sql, line 3: .*Did you mean "gain"'),
        ({"m.sql": "select 1\n{% if true %}\n{{ oops }\n"}, "sql/m.sql, line 3: "),
        ({"m.sql": "select\n{{ nothing() }}"}, "sql/m.sql, line 2: 'nothing' is undefined"),
        (
            {"macros/x.sql": "{% macro x() %}\n{{ y }}\n{% endmacro %}", "m.sql": "\n\nselect {{ x() }}"},
            "sql/m.sql, line 3, in sql/macros/x.sql, line 2: 'y' is undefined",
        ),
        ({"macros/x.sql": "\n{% macro x( %}"}, "sql/macros/x.sql, line 2: "),
        ({"macros/a.sql": MULTILINE_MACRO, "macros/b.sql": MULTILINE_MACRO}, 'both define "tall"'),
        ({"tests/t.sql": "-- Rule.\nselect lfit\nfrom gains"}, "sql/tests/t.sql, line 2: "),
        ({"macros/m.sql": "{% macro hair() %}1e-6{% endmacro %}"}, 'm.sql: .*"hair" was renamed to "rate_tolerance"'),
        ({"m.sql": "select\n{{ text('a') }}"}, 'm.sql, line 2: .*"text" was renamed to "quote_literal"'),
        ({"int_standings.sql": "select 1"}, 'int_standings.sql: .* was renamed to "int_model_ranking"'),
        ({"m.sql": "from {{ ref('int_levels') }}"}, 'm.sql, line 1: .* was renamed to "int_pd_counts"'),
        ({"m.sql": "from int_levels"}, 'm.sql: .* was renamed to "int_pd_counts"'),
        ({"tests/the_policy_decides.sql": "select 1"}, 'was renamed to "policy_has_cutoff"'),
        ({"macros/m.sql": "{% macro find_step() %}1{% endmacro %}"}, '"find_step" cannot be replaced'),
        ({"m.sql": "select 1; select 2"}, "sql/m.sql must hold exactly one select"),
        ({"m.sql": "-- to do"}, "sql/m.sql must hold exactly one select"),
        ({"m.sql": "create view m as select 1"}, "sql/m.sql must hold a select alone"),
        ({"m.sql": "select 'open"}, "sql/m.sql: a quote"),
        ({"m.sql": "select 'é'".encode("cp1252")}, "sql/m.sql is not UTF-8"),
        ({"my view.sql": "select 1"}, "sql/my view.sql: name a model"),
        ({"a/m.sql": "select 1", "b/M.sql": "select 1"}, "sql/b/M.sql has the same name as sql/a/m.sql"),
        ({"a.sql": "from b", "b.sql": "from a"}, "cycle: . -> . -> ."),
        ({"gains.sql": "select *, 1 as more from gains"}, "gains reads itself.*another name"),
        ({"m.sql": "{{ config(materialized='incremental') }} select 1"}, 'line 1: materialized must be "table"'),
        ({"m.yml": "models: [{name: gain}]"}, 'm.yml: there is no model "gain"'),
        ({"m.yml": "models: {gains: {description: x}}"}, "m.yml: `models` must hold a list"),
        ({"m.yml": "models: [{name: gains, grain: [a]}]"}, "m.yml: write `grain` inside"),
        ({"m.yml": "models: [{name: gains, columns: [{name: a, tests: [unique]}]}]"}, "does not run tests"),
        ({"m.sql": "select 1 as a", "m.yml": "models: [{name: m, meta: {grain: [b]}}]"}, 'its grain in the YAML, "b"'),
    ],
)
def test_user_sql_error_reports_file_and_line(build_user_sql, files, message):
    with pytest.raises(CutlineError, match=message):
        build_user_sql(files)


def test_failed_data_tests_are_listed_with_rule_and_rows(build_user_sql):
    files = {
        "m.sql": "values (1), (1)",
        "m.yml": "models: [{name: m, config: {meta: {grain: [col0]}}}]",
        "tests/lift.sql": "-- Lift is over 2.\nselect * from gains where lift <= 2; -- for now",
    }
    with pytest.raises(DataTestError) as raised:
        build_user_sql(files)
    assert str(raised.value).splitlines()[1:] == [
        "sql/m.sql repeats its grain.",
        "  col0 = 1",
        "sql/tests/lift.sql failed. Lift is over 2.",
        "  model = a, lift = 1",
    ]


def test_override_that_breaks_built_in_model_is_reported(project):
    write_sql_files(project, {"deciles.sql": "select 1 as one"})
    with pytest.raises(CutlineError, match=r"It reads your sql/deciles\.sql"):
        cutline.build()
