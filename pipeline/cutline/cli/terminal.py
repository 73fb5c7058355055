"""Terminal output: progress, summaries and tables. Colour and animation are used only on a TTY."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cutline.common.formatting import format_count, format_decimal, format_money, format_percent
lazy from cutline.report.summary import Summary, describe_progress, format_refer_rate
lazy from cutline.warehouse.reader import Row

MAX_NOTES = 4
MAX_ALERTS = 6
STRATEGY_STEPS = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def create_console(*, stderr: bool = False) -> Console:
    """Markup is disabled because the output contains user-supplied text."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 100) if console.is_terminal else 100
    return console


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    console = create_console(stderr=True)
    if not console.is_terminal:
        yield lambda step: None
        return
    with console.status("Starting") as status:
        yield lambda step: status.update(Text(step))


def print_summary(summary: Summary) -> None:
    console = create_console()
    for item in _list_summary_items(summary):
        console.print(item, soft_wrap=not (console.is_terminal or isinstance(item, Table)))


def _list_summary_items(summary: Summary) -> Iterator[Text | Table | str]:
    if note := summary.settings["note"]:
        yield f"{note}\n"
    for warning in summary.format_notices("warning"):
        yield Text(f"Warning: {warning}\n", "yellow")
    yield Text(f"{summary.decision}\n", "bold")
    yield from (_list_money_items if summary.has_own_economics else _list_ranking_items)(summary)
    notes = summary.format_notices("note")
    for note in notes[:MAX_NOTES]:
        yield Text(f"Note: {note}", "dim")
    if len(notes) > MAX_NOTES:
        yield Text(f'{len(notes) - MAX_NOTES} more: cutline query "select message, cell_values from notices"', "dim")


def _list_money_items(summary: Summary) -> Iterator[Text | Table | str]:
    yield _build_headline_table(summary.headline, summary.accounts_label)
    yield f"\n{summary.uplift}\n{summary.economics}\n"
    if len(summary.models) > 1:
        if summary.headline["split"] == "test":
            yield Text("The models are compared before test, so these figures differ from those above.", "dim")
        yield _build_comparison_table(summary.models, has_money=True)
        rule = f"the fewest predictors within one standard error of the best on {summary.selection_basis}"
        rule = "the model that the policy names" if "model" in summary.policy_settings else rule
        yield Text(f"* the champion: {rule}\n", "dim")
    if findings := [sentence for sentence in (summary.price_of_simplicity, summary.segment) if sentence]:
        yield "\n".join(findings) + "\n"


def _list_ranking_items(summary: Summary) -> Iterator[Table | str]:
    """Yield what holds under any economics, and then money as an illustration."""
    headline = summary.headline
    if len(summary.models) > 1:
        yield from (_build_comparison_table(summary.models, has_money=False), "")
    if summary.own_policy:
        yield f"{summary.own_policy}\n"
    yield f"Its strategy table, on {summary.accounts_label}:"
    steps = {row["cutoff"]: row for row in summary.strategy if round(row["target_accept_rate"], 2) in STRATEGY_STEPS}
    score = {"score": lambda row: f"{row['cutoff_score']:g}" if row["cutoff_score"] is not None else ""}
    columns = {"accepted": lambda row: format_percent(row["accept_rate"]), "up to a pd of": _format_cutoff}
    bad_rate = {"bad rate": lambda row: format_percent(row["bad_rate"])}
    yield _tabulate_rows(steps.values(), columns | (score if headline["has_own_scale"] else {}) | bad_rate)
    yield f"\n{summary.economics}\nWhere to draw the line depends on the ratio of the two:"
    ratio = {"gain to loss": lambda row: f"{row['gain_to_loss']:g}"}
    uplift = {"per 1,000, over accepting everyone": lambda row: format_money(row["uplift_per_1000"], "+")}
    yield from (_tabulate_rows(summary.gain_sensitivity, ratio | columns | bad_rate | uplift), "")


def _format_cutoff(row: Row) -> str:
    return format_percent(row["cutoff"], 2)


def print_batches(
    batches: Sequence[Row], alerts: Sequence[Row], notices: Sequence[str] = (), max_alerts: int = MAX_ALERTS
) -> None:
    header = ["batch", "applications", "accepted", "referred", "bad rate", "expected", "profit per 1,000", "expected"]
    rows = [
        [
            row["batch"],
            format_count(row["applications"]),
            *(format_percent(row[key]) for key in ("accept_rate", "refer_rate", "bad_rate", "expected_bad_rate")),
            *(format_money(row[key]) for key in ("profit_per_1000", "expected_profit_per_1000")),
        ]
        for row in batches
    ]
    create_console().print(_build_table(header, rows))
    click.echo()
    for row in batches:
        if row["bad_rate_to_date"] is not None and (coverage := row["outcome_coverage"]) < 1:
            click.echo(f"{row['batch']}: {format_percent(coverage)} have an outcome. {describe_progress(row)}")
    for notice in notices:
        click.echo(f"Note: {notice}")
    for alert in alerts[:max_alerts]:
        click.secho(f"Alert, {alert['batch']}: {alert['message']}", fg="yellow")
    if len(alerts) > max_alerts:
        click.echo(f'{len(alerts) - max_alerts} more: cutline query "select batch, message from alerts"')


def _build_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _tabulate_rows(rows: Iterable[Row], formatters: Mapping[str, Callable[[Row], str]]) -> Table:
    return _build_table(list(formatters), ([format_cell(row) for format_cell in formatters.values()] for row in rows))


def _build_headline_table(headline: Row, accounts: str) -> Table:
    interval = f"{format_money(headline['profit_ci_lower'])} to {format_money(headline['profit_ci_upper'])}"
    # Each heading maps to the policy's value and the value for accepting everyone.
    columns = {
        accounts: (f"policy {headline['policy']}", "accept everyone"),
        "accepted": (format_percent(headline["accept_rate"]), format_percent(1)),
        **({"referred": (rate, "")} if (rate := format_refer_rate(headline["refer_rate"])) else {}),
        "bad rate": (format_percent(headline["bad_rate"]), format_percent(headline["accept_all_bad_rate"])),
        "profit per 1,000": (format_money(headline["profit_per_1000"]), format_money(headline["accept_all_per_1000"])),
        "95% interval": (interval, ""),
    }
    return _build_table(list(columns), zip(*columns.values(), strict=True))


def _build_comparison_table(models: Sequence[Row], *, has_money: bool) -> Table:
    """`models` are sorted by net profit if `has_money`, and otherwise by AUC after the champion."""

    def format_gap(model: Row) -> str:
        if has_money:
            return f"{format_money(model['gap_to_best_per_1000'])} ± {format_money(model['gap_se'])}"
        return f"{model['auc_gap_to_champion'] or 0:+.3f} ± {format_decimal(model['auc_gap_se'])}"

    columns: dict[str, Callable[[Row], str]] = {
        "model": lambda model: f"{model['model']}{' *' if model['is_champion'] and has_money else ''}",
        "predictors": lambda model: str(model["predictor_count"]),
        "AUC": lambda model: format_decimal(model["auc"]),
        "KS": lambda model: format_decimal(model["ks"]),
    }
    if has_money:
        columns["net profit per 1,000"] = lambda model: format_money(model["net_profit_per_1000"])
    columns["behind the best" if has_money else "against the first"] = lambda model: (
        "" if model is models[0] else format_gap(model)
    )
    return _tabulate_rows(models, columns)
