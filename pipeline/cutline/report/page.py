"""Renders the sections, styles and scripts of the report as one HTML file."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_count, format_money, format_percent
from cutline.common.output import OutputWriter
from cutline.common.templates import load_cached_template
from cutline.report import (
    cash,
    comparison,
    cutoffs,
    fairness,
    model_details,
    monitoring,
    policy,
    provenance,
    ranking,
    repayments,
    segments,
    stability,
)
from cutline.report.context import ReportContext
from cutline.report.redaction import get_file_name, list_notices
from cutline.report.summary import format_refer_rate
from cutline.warehouse.reader import WarehouseReader

SECTION_BUILDERS = (
    cutoffs.build_profit_section,
    policy.build_waterfall_section,
    cutoffs.build_explorer_section,
    cutoffs.build_strategy_section,
    cutoffs.build_sensitivity_section,
    cutoffs.build_confusion_section,
    policy.build_grades_section,
    policy.build_stress_section,
    policy.build_declines_section,
    fairness.build_fairness_section,
    cash.build_cash_section,
    comparison.build_comparison_section,
    comparison.build_simplicity_section,
    segments.build_segments_section,
    segments.build_clusters_section,
    ranking.build_separation_section,
    ranking.build_gains_section,
    ranking.build_calibration_section,
    stability.build_stability_section,
    repayments.build_repayments_section,
    monitoring.build_monitoring_section,
    model_details.build_model_details_section,
    provenance.build_provenance_section,
)
# Under placeholder economics, these sections come first.
RANKING_SECTIONS = ("comparison", "strategy", "sensitivity")
SCRIPTS = ("vendor/d3.min.js", "vendor/plot.umd.min.js", "formats.js", "charts.js", "explorer.js", "page.js")


def write_report(reader: WarehouseReader, path: Path, outputs: OutputWriter) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise CutlineError(f"{path.name}: the report's file name must end with .html or .htm.")
    with outputs.open_file(path) as temporary_path:
        temporary_path.write_text(_render_page(ReportContext(reader)), encoding="utf-8")


def _render_page(context: ReportContext) -> str:
    script = ";\n".join(map(_read_asset, SCRIPTS))
    sections = [section for build_section in SECTION_BUILDERS if (section := build_section(context))]
    if not context.summary.has_own_economics:
        sections.sort(key=lambda section: [*RANKING_SECTIONS, section.id].index(section.id))
    return _load_template().render(
        summary=context.summary,
        headline=context.headline,
        refer_rate=format_refer_rate(context.headline["refer_rate"]),
        file_name=get_file_name(context.settings),
        run=context.run,
        warnings=list_notices(context, "warning"),
        notes=list_notices(context, "note"),
        latest_batch=context.batches and monitoring.describe_latest_batch(context.batches[0]),
        has_alerts=context.batches and context.batches[0]["alert_count"],
        sections=sections,
        style=_read_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        licences=_read_asset("vendor/LICENCES.md"),
    )


@cache
def _load_template() -> jinja2.Template:
    jinja = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    jinja.filters |= {"money": format_money, "percent": format_percent, "count": format_count}
    source = _read_asset("page.html")
    return load_cached_template(jinja, "page.html", source, lambda: jinja.compile(source))


def _read_asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")
