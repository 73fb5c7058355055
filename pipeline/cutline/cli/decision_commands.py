"""Commands that promote a model, decide applications and record their outcomes."""

import sys
from typing import Any

import click

import cutline
from cutline.cli.options import SettingsCommand, json_option, list_read_options
from cutline.common.formatting import format_money, format_percent, format_plural
lazy from cutline.cli.query_output import format_json
lazy from cutline.cli.terminal import print_batches
lazy from cutline.report.summary import format_refer_rate

ALERT_EXIT_CODE = 5
_OUTCOME_LABELS = frozendict(
    bad="newly bad",
    good="newly good",
    corrected="corrected",
    unchanged="as before",
    unknown="with no outcome yet",
    unmatched="in no batch",
)

alert_option = click.option(
    "--fail-on-alert",
    is_flag=True,
    help=f"Exit with code {ALERT_EXIT_CODE} if the file raises an alert. All is still recorded.",
)


@click.command("promote")
@click.argument("model", required=False)
@click.option("--force", is_flag=True, help="Promote in spite of a leak, poor results or a what-if build.")
@click.option("--restore", type=int, metavar="ID", help="Restore an earlier promotion, from the promotions view.")
@json_option
def promote_model(model: str | None, force: bool, restore: int | None, as_json: bool) -> None:
    """Put a model in charge of decisions.

    Freezes the model (by default the champion), its policy, economics and drift baseline. No later run changes them.

    \b
    Examples:
      cutline promote
      cutline promote scorecard
      cutline promote --restore 1
    """
    result = cutline.promote(model, force=force, restore=restore)
    if as_json:
        return click.echo(format_json(vars(result), indent=2))
    row = result.promotion
    for warning in result.warnings:
        click.echo(f"Warning: {warning}\n")
    label = f"model {row['model']} of run {row['run_id']}, with policy {row['policy']}"
    if not result.is_new:
        return click.echo(f"Nothing changed: {label}, is already in charge as promotion {row['promotion_id']}.")
    restored = f" It restores promotion {row['restored_from']}." if row["restored_from"] else ""
    referrals = f" It would refer {rate} for review." if (rate := format_refer_rate(row["refer_rate"])) else ""
    profit = f", and earns {format_money(row['profit_per_1000'])} per 1,000" if result.has_own_economics else ""
    population = "".join(f"It refers each application that fails {condition}.\n" for condition in result.population)
    click.echo(
        f"Promotion {row['promotion_id']}: {label}.{restored}\n"
        f"On {row['split']} it accepts {format_percent(row['accept_rate'])}, at a bad rate of "
        f"{format_percent(row['bad_rate'])}{profit}.{referrals}\n"
        f"{population}Next: cutline score FILE --batch NAME"
    )


@click.command("score", cls=SettingsCommand, list_settings=list_read_options)
@click.argument("file")
@click.option("--batch", required=True, metavar="NAME", help="The name to record the decisions under.")
@click.option("--to", metavar="FILE", help="Also write the decisions to a .csv, .parquet or .xlsx file.")
@click.option("--id", metavar="COLUMN", help="The column of application ids. Default: the `id` setting.")
@click.option("--date", metavar="DATE", help="The date of applications that have none. Default: the name, or today.")
@alert_option
@json_option
def score_batch(
    file: str, batch: str, to: str | None, fail_on_alert: bool, as_json: bool, settings: dict[str, Any], **options: Any
) -> None:
    """Decide new applications with the promoted model.

    Scoring a batch again changes nothing, and can write its file again.

    \b
    Example:
      cutline score march.csv --batch 2026-03 --to march_decisions.csv
    """
    _tune_allocator()
    result = cutline.score(file, batch, to=to, **options, **settings)
    row = result.batch
    if as_json:
        click.echo(format_json(vars(result), indent=2))
    else:
        label = f"model {row['model']} (promotion {row['promotion_id']})"
        if result.is_new:
            click.echo(f"Decided {format_plural(row['applications'], 'application')} with {label}.\n")
        else:
            date = f"{row['scored_at']:%Y-%m-%d}"
            click.echo(f"Nothing changed: {label} already decided these applications, on {date}.\n")
        print_batches([row], result.alerts, result.notices)
        click.echo(f"Wrote {to}." if to else "They are in the decisions view. For a file, add --to FILE.")
    if fail_on_alert and result.alerts:
        sys.exit(ALERT_EXIT_CODE)


@click.command("outcomes", cls=SettingsCommand, list_settings=list_read_options)
@click.argument("file")
@click.option("--batch", metavar="NAME", help="Look for the ids in this batch alone.")
@click.option("--id", metavar="COLUMN", help="The column of ids. Default: that of the batches, or account_id.")
@click.option("--target", metavar="COLUMN", help="The column of statuses. Default: that of the promoted model.")
@click.option("--bad", multiple=True, metavar="VALUE", help="A status that means bad. Default: as in training.")
@click.option("--good", multiple=True, metavar="VALUE", help="A status that means good. Default: as in training.")
@click.option("--open", multiple=True, metavar="VALUE", help="A status that means that the loan has not ended.")
@click.option("--realised", metavar="SQL", help="What each ended loan made. Default: the `realised` setting.")
@click.option("--as-of", metavar="DATE", help="The date of the file. Default: a ledger's last month, or today.")
@click.option("--force", is_flag=True, help="Record a file although it looks older than the last one.")
@alert_option
@json_option
def record_outcomes(file: str, fail_on_alert: bool, as_json: bool, settings: dict[str, Any], **options: Any) -> None:
    """Record how decided applications turned out.

    The file needs an id and a status for each loan or, if the model was trained under `bad_when`, is a ledger.

    \b
    Example:
      cutline outcomes servicing.csv --as-of 2026-06-30
    """
    _tune_allocator()
    result = cutline.outcomes(file, **options, **settings)
    if as_json:
        click.echo(format_json(vars(result), indent=2))
    else:
        counts = [f"{result.counts[key]:,} {label}" for key, label in _OUTCOME_LABELS.items() if result.counts[key]]
        click.echo(f"Outcomes: {', '.join(counts)}.\n")
        print_batches(result.batches, result.alerts, result.notices)
    if fail_on_alert and result.new_alerts:
        sys.exit(ALERT_EXIT_CODE)


def _tune_allocator() -> None:
    """Free one large block, which raises glibc's mmap threshold so that smaller blocks are reused."""
    bytes(31 << 20)


COMMANDS = [promote_model, score_batch, record_outcomes]
