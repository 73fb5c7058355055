"""Commands that create a project or refresh its warehouse."""

from typing import Any

import click

import cutline
from cutline.cli.options import SettingsCommand, json_option, list_read_options
from cutline.common.paths import REPORT_FILE, SETTINGS_FILE, WAREHOUSE_FILE
lazy from cutline.api import Warehouse
lazy from cutline.cli.query_output import format_json
lazy from cutline.cli.terminal import print_batches, print_summary, show_progress
lazy from cutline.commands.init import write_settings
lazy from cutline.common.templates import read_query
lazy from cutline.settings.schema import REPRICEABLE
lazy from cutline.warehouse.reader import open_warehouse


@click.command("demo")
@json_option
def run_demo(as_json: bool) -> None:
    """Try everything on 50,000 synthetic loans.

    Writes the loans and a cutline.yml here. It never overwrites your own project.

    \b
    Example:
      mkdir trial && cd trial && cutline demo
    """
    with show_progress() as report_step:
        warehouse = cutline.demo(progress=report_step)
    _print_run_result(warehouse, as_json, with_batches=True)


@click.command("init", cls=SettingsCommand, list_settings=list_read_options)
@click.argument("file")
def init_project(file: str, settings: dict[str, Any]) -> None:
    """Write a commented cutline.yml from a file's columns.

    \b
    Example:
      cutline init loans.xlsx --sheet 2024
    """
    write_settings(file, settings)
    click.echo(f"Wrote {SETTINGS_FILE}. Set target and bad there, prune the predictors, then: cutline run")


@click.command("run", cls=SettingsCommand)
@click.argument("file", required=False)
@click.option("--if-changed", is_flag=True, help="Do nothing if the input, settings and SQL are as last time.")
@json_option
def run_project(file: str | None, if_changed: bool, as_json: bool, settings: dict[str, Any]) -> None:
    """Train models on past loans, and publish the warehouse.

    Each flag overrides the setting of the same name in cutline.yml.

    \b
    Examples:
      cutline run loans.csv --target status --bad "Charged Off" --good "Fully Paid"
      cutline run --models four,twelve --gain "0.2 * amount" --segments region
      cutline run --model "{name: bureau, kind: imported, column: fico, scale: higher_is_safer}"
    """
    with show_progress() as report_step:
        warehouse = cutline.run(file, if_changed=if_changed, progress=report_step, **settings)
    _print_run_result(warehouse, as_json)


@click.command("build", cls=SettingsCommand, list_settings=lambda: REPRICEABLE)
@json_option
def build_views(as_json: bool, settings: dict[str, Any]) -> None:
    """Reprice and rebuild the views, without training.

    \b
    Example:
      cutline build --gain "0.2 * amount" --policy max_profit
    """
    with show_progress() as report_step:
        warehouse = cutline.build(progress=report_step, **settings)
    _print_run_result(warehouse, as_json)


def _print_run_result(warehouse: Warehouse, as_json: bool, with_batches: bool = False) -> None:
    summary = warehouse.summary()
    if as_json:
        status = {"status": "skipped" if warehouse.was_skipped else "published", "warehouse": warehouse.path}
        click.echo(format_json(status | vars(summary), indent=2))
    elif warehouse.was_skipped:
        click.echo(f"Skipped: the input, settings and SQL are unchanged since run {summary.run_id}.")
    else:
        print_summary(summary)
        if with_batches:
            _print_demo_batches(warehouse)
        click.echo(f'Wrote {WAREHOUSE_FILE} and {REPORT_FILE}. Next: cutline query "select * from strategy"')


def _print_demo_batches(warehouse: Warehouse) -> None:
    with open_warehouse(warehouse.path) as reader:
        batches, alerts = reader.fetch_view("batches", "batch_number"), reader.fetch_rows(read_query("report/alerts"))
    if batches:
        click.echo(f"\nModel {batches[-1]['model']} was promoted, and decided later applications:\n")
        print_batches(batches, alerts, max_alerts=3)


COMMANDS = [run_demo, init_project, run_project, build_views]
