"""The sections on a whole policy: its waterfall, the grades, the stress and the declined applicants."""

from cutline.common.formatting import format_count, format_money, format_percent
from cutline.common.templates import read_query
from cutline.report.components import Block, Chart, Columns, Section, Table
from cutline.report.context import GREY, ReportContext
from cutline.report.text import format_label, format_p_value, format_truncation, join_text
from cutline.warehouse.reader import Row

MAX_POLICIES, MAX_ROWS = 3, 40


def build_waterfall_section(context: ReportContext) -> Section | None:
    policies = {name: item for name, item in context.settings["policies"].items() if item.keys() & {"rules", "limit"}}
    names = sorted(policies, key=lambda name: name != context.policy)[:MAX_POLICIES]
    blocks: list[Block] = []
    sentences = []
    for name in names:
        model = policies[name].get("model", context.champion)
        (totals,) = context.reader.fetch_rows(read_query("report/rule_policies"), name, model)
        steps = context.reader.fetch_view("waterfall", "step", model=totals["model"], split=context.split, policy=name)
        if steps:
            sentences.append(_describe_policy(totals, sum(step["profit_change"] for step in steps)))
            blocks += _build_waterfall_blocks(context, totals, policies[name], steps)
    introduction = join_text(*sentences, format_truncation(len(names), len(policies), "policies", "waterfall"))
    title = "What each rule costs or saves"
    return Section("waterfall", title, ["waterfall"], context.split, introduction, blocks) if blocks else None


def _describe_policy(totals: Row, change: float) -> str:
    change = 1000 * change / totals["accounts"]
    return (
        f"With model {totals['model']}, policy {totals['policy']} accepts {format_percent(totals['accept_rate'])} and "
        f"earns {format_money(totals['profit_per_1000'])} per 1,000, which is {format_money(abs(change))} "
        f"{'less' if change < 0 else 'more'} than its cut-off would alone."
    )


def _build_waterfall_blocks(context: ReportContext, totals: Row, policy: Row, steps: list[Row]) -> list[Block]:
    rules = {rule["name"]: rule for rule in policy.get("rules", [])}

    def describe_step(step: Row) -> Row:
        rule, name, condition = rules.get(step["decided_by"]), step["decided_by"], ""
        if rule:
            condition = rule["when"] if rule["then"] == step["decision"] else "The rule is NULL"
        elif name == "limit":
            condition = "The limit is 0 or less" if step["decision"] == "reject" else "The limit is NULL"
        change = 1000 * step["profit_change"] / totals["accounts"]
        return step | {"label": name, "condition": condition, "change": round(change, 6)}

    rows = [describe_step(step) for step in steps[:MAX_ROWS]]
    colours = {"accept": context.get_colour(totals["model"]), "refer": GREY, "reject": "#3b4149"}
    bars = [
        {"label": f"{format_label(row['label'])}: {row['decision']}", "value": row["share"]}
        | {"colour": colours[row["decision"]]}
        for row in rows
    ]
    title, spec = f"Who decides, under policy {totals['policy']}", {"kind": "bars", "format": "percent", "rows": bars}
    columns: Columns = [("Step", "label", format_label), ("When", "condition", format_label)]
    columns += [("Decision", "decision", format_label), "accounts", "bad_rate"]
    columns += [("Profit if accepted", "profit_if_accepted", format_money)]
    columns += [("Effect per 1,000", "change", lambda change: format_money(change, "+" if change else ""))]
    note = join_text(
        "The effect is against the cut-off alone, with no limit, so a saving is positive.",
        "A referral counts as the cut-off would decide it.",
        f"Where a loan is made, the effect includes that of the limit: {policy['limit']}." if "limit" in policy else "",
        format_truncation(len(rows), len(steps), "steps", "waterfall"),
    )
    return [
        Chart(title, "Each step's share of all applicants, in order.", spec, is_half_width=False),
        Table(
            f"The waterfall of policy {totals['policy']}",
            columns,
            rows,
            note,
            wide_only=("condition", "profit_if_accepted"),
        ),
    ]


def build_grades_section(context: ReportContext) -> Section | None:
    if not (rows := context.fetch_champion_rows("grades", "mean_pd")):
        return None
    # The level is divided among the grades, so that one of many does not fail by chance.
    failed = [row for row in rows if row["jeffreys_p_value"] < 0.05 / len(rows)]
    bounds = context.settings["grades"]
    shown = [row | {"max_pd": bounds[row["grade"]], "is_highlighted": row in failed} for row in rows[:MAX_ROWS]]
    columns: Columns = [("Grade", "grade", format_label), ("Up to a pd of", "max_pd", format_percent), "accounts"]
    columns += [("Share", "share", format_percent), ("Mean pd", "mean_pd", format_percent), "bad_rate"]
    columns += [("Jeffreys p", "jeffreys_p_value", format_p_value)]
    note = join_text(
        "Every applicant counts, accepted or not. A small p means that the grade's pd is too low.",
        format_truncation(len(shown), len(rows), "grades", "grades"),
    )
    table = Table(f"The grades of model {context.champion}", columns, shown, note, wide_only=("max_pd", "share"))
    introduction = (
        f"The bad rate exceeds the pd beyond chance in grade {', '.join(row['grade'] for row in failed)}."
        if failed
        else "No grade's bad rate exceeds its pd beyond chance."
    )
    return Section("grades", "The grades", ["grades"], context.split, introduction, [table])


def build_stress_section(context: ReportContext) -> Section | None:
    rows, headline = context.fetch_champion_rows("stress", "odds_multiple", policy=context.policy), context.headline
    if not (rows and context.summary.has_own_economics and headline["bad_rate"]):
        return None
    base = headline | {"scenario": "As back-tested", "odds_multiple": 1, "is_highlighted": True}
    columns: Columns = [
        ("Scenario", "scenario", format_label),
        ("Odds of bad", "odds_multiple", "\N{MULTIPLICATION SIGN} {:g}".format),
    ]
    columns += ["bad_rate", "profit_per_1000"]
    note = "The same loans are made. The multiples are assumptions, not forecasts."
    table = Table(f"Policy {context.policy} under stress", columns, [base, *rows[:MAX_ROWS]], note)
    multiple = rows[0]["break_even_multiple"]
    introduction = (
        "" if multiple is None else f"Profit is 0 where the odds of bad are {multiple:.2f} times those of these loans."
    )
    return Section("stress", "If times get worse", ["stress"], context.split, introduction, [table])


def build_declines_section(context: ReportContext) -> Section | None:
    keys = {"model": context.champion, "policy": context.policy}
    if not (rows := context.reader.fetch_view("through_the_door", "odds_multiple", **keys)):
        return None
    first = rows[0]
    lowest, highest = (format_money(row["profit_per_1000"]) for row in (rows[-1], first))
    profit = highest if lowest == highest else f"from {lowest} to {highest}"
    columns: Columns = [
        ("Odds of the declined, against their pd", "odds_multiple", "\N{MULTIPLICATION SIGN} {:g}".format)
    ]
    columns += ["accept_rate", "bad_rate", "profit_per_1000"]
    note = "The declined have no outcomes, so these are assumptions. A referral counts as declined again."
    introduction = (
        f"Policy {context.policy} would accept {format_count(first['declined_accepted'])} of the declined, "
        f"and refer {format_count(first['declined_referred'])}. Over all who applied, it earns {profit} per 1,000."
    )
    table = Table("Everyone who applied", columns, rows, note)
    return Section(
        "declines", "With those who were declined", ["through_the_door"], context.split, introduction, [table]
    )
