"""`cutline demo`: a project of synthetic loans."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cutline.commands.promote import record_candidate
from cutline.commands.recording import open_recording
from cutline.commands.score import record_applications
from cutline.common.errors import CutlineError
from cutline.common.output import OutputWriter
from cutline.common.paths import SETTINGS_FILE, WAREHOUSE_FILE
from cutline.dataset.portfolio import generate_applications, generate_loans
from cutline.dataset.portfolio_ledger import generate_repayments
from cutline.decisions.outcome_files import OutcomeOptions
from cutline.decisions.outcomes import record_outcomes
from cutline.warehouse.reader import open_warehouse

LOANS_FILE = "demo_loans.csv"
LEDGER_FILE = "demo_ledger.csv"
OUTCOMES_FILE = "demo_outcomes.csv"
# The months at whose end the outcomes are recorded. By the last, every loan has ended.
OUTCOME_MONTHS = ("2026-05", "2026-07", "2026-09", "2026-11")
# Two later months, and whether each has drifted.
MONTHS = {"2026-01": False, "2026-02": True}
MONTH_FILES = {month: f"demo_{month}.csv" for month in MONTHS}
SETTINGS = f"""\
note: The demo's loans are synthetic. No real borrower is among them.

data: {LOANS_FILE}
target: status
bad: Charged Off
id: loan_id
date: issued_on
amount: amount
exclude: [bureau_score]  # a benchmark for our models, not one of their predictors

gain: 0.3 * amount    # earned on a loan that is repaid
loss: amount          # lost on a loan that is charged off
predictor_cost: 0.5   # paid to the bureau, per predictor per application
realised: received - amount  # what each loan really made
repayments: {{data: {LEDGER_FILE}, month: month, days_past_due: days_past_due}}

models:
  - four
  - twelve
  - scorecard
  - boosting
  - {{name: bureau, kind: imported, column: bureau_score, scale: higher_is_safer}}
policies:
  growth: {{accept_rate: 0.8}}
  appetite: {{max_bad_rate: 0.08}}
  committee:
    model: scorecard
    score: 520
    rules:
      - {{name: charged_off, when: charge_off_dollars_12m > 500, then: reject, reason: A recent charge-off}}
      - {{name: credit_hungry, when: inquiries_6m >= 6, then: reject, reason: Too many recent applications}}
      - {{name: grey_zone, when: score between 515 and 524, then: refer}}
    limit: case grade when 'A' then 25000 when 'B' then 15000 else 8000 end
grades: {{A: 0.04, B: 0.08, C: 0.15, D: 0.3, E: 1}}
segments: [region]
"""


def write_demo_project(directory: Path) -> None:
    """Write the demo's settings and loans, unless `directory` holds another project."""
    if conflicts := _find_conflicts(directory):
        raise CutlineError(
            f"This directory has its own {conflicts[0]}, which the demo would overwrite. "
            "Use `cutline run` for this project, or run the demo in an empty directory."
        )
    directory.mkdir(parents=True, exist_ok=True)
    if not (directory / SETTINGS_FILE).exists():
        with OutputWriter() as outputs, outputs.open_file(directory / SETTINGS_FILE) as path:
            path.write_bytes(SETTINGS.encode())
    if missing := [name for name in (LOANS_FILE, LEDGER_FILE) if not (directory / name).exists()]:
        repayments = generate_repayments(generate_loans())
        for name in missing:
            _write_csv(repayments.loans if name == LOANS_FILE else repayments.ledger, directory / name)


def record_demo_history(directory: Path) -> None:
    """Promote the champion, decide the later months and record the outcomes, unless that was done before."""
    with open_recording(directory) as recording:
        if (reader := recording.reader).get_last_id("history.promotions", "promotion_id"):
            return
        record_candidate(recording, None, force=False)
        months = {month: generate_applications(month, drifted=drifted) for month, drifted in MONTHS.items()}
        for month, applications in months.items():
            _write_csv(applications.drop_columns("status"), directory / MONTH_FILES[month])
            record_applications(recording, directory / MONTH_FILES[month], month, None, {})
        # Only accepted applications become loans with an outcome.
        accepted = [row["account_id"] for row in reader.fetch_relation("history.decisions", decision="accept")]
        repayments = generate_repayments(pa.concat_tables(months.values()).filter(pc.field("loan_id").isin(accepted)))
        for month in OUTCOME_MONTHS:
            _write_csv(repayments.get_statuses(month), directory / OUTCOMES_FILE)
            options = OutcomeOptions.model_validate({"as_of": month})
            record_outcomes(reader, recording.engine, directory / OUTCOMES_FILE, options, {})
        recording.publish_history()


def _find_conflicts(directory: Path) -> list[str]:
    if not (directory / SETTINGS_FILE).exists():
        names = (WAREHOUSE_FILE, LOANS_FILE, LEDGER_FILE, OUTCOMES_FILE, *MONTH_FILES.values())
        return [name for name in names if (directory / name).exists()]
    if (directory / SETTINGS_FILE).read_bytes() != SETTINGS.encode():
        return [SETTINGS_FILE]
    if not (directory / WAREHOUSE_FILE).exists():
        return []
    with open_warehouse(directory / WAREHOUSE_FILE) as reader:
        return [] if reader.read_settings()["data"] == LOANS_FILE else [WAREHOUSE_FILE]


def _write_csv(table: pa.Table, target: Path) -> None:
    with OutputWriter() as outputs, outputs.open_file(target) as path:
        pyarrow.csv.write_csv(table, path)
