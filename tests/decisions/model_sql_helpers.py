"""A book with edge-case names and values, and the assertions that exported SQL must pass on every engine."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import cutline
from cutline.decisions.promotion import get_current_promotion_id, load_promotion
from cutline.export.model_sql import render_promotion
from cutline.export.sql_dialects import find_dialect
from cutline.runner.expressions import BoundExpression, bind_expression
from cutline.warehouse.reader import open_warehouse
from decisions.projects import generate_scored_book, train_models

DEBT, INQUIRIES, TENURE, REGION = 'debt "ratio" = x.y', "pd", "年龄", "it's; select"
NAMES = {"debt": DEBT, "inquiries": INQUIRIES, "tenure": TENURE, "region": REGION, "loan_id": "Loan Id"}
REGIONS = {
    "north": ["O'Neil \\ 50% ${x}", "Pena", "İzmir"],
    "south": ["Île-de-France", "ΒΟΛΟΣ"],
    "west": ["西部 --", "Peña"],
}
PREDICTORS = [DEBT, INQUIRIES, TENURE, REGION, "branch", "owner", "grade", "bureau"]
TABLE = "new loans"
# Each is evaluated where debt, inquiries and tenure are also 0, negative, infinite and missing.
EXPRESSIONS = [
    "round(amount / 4) + round(amount / 200) + round(debt, 2) + round(amount, -3) + amount * (1/3) + 0.1 * 3",
    "amount / inquiries",
    "round(amount / 1000 + 0.545, 2) + round(-debt - 0.005, 2) + round(tenure / 8, 2) + 100",
    "ln(inquiries) + sqrt(debt)",
    "least(amount / inquiries, 500, tenure) + greatest(log(inquiries), -3) + exp(-1 / inquiries) + 9",
    "amount * debt / (1 - pow(1 + debt, -tenure)) + 1 / pow(inquiries, -3) + least(pow(debt, 0.5), 2)",
    "case when inquiries / inquiries > 2 then 1 when debt * inquiries < 0.2 then floor(tenure) else ceil(debt) end",
    "coalesce(amount / nullif(inquiries, 0), abs(tenure), 7) + amount // 7 + (inquiries in (0, 2))::int",
    "if(owner, 1, 2) + case grade when 'x' then 10 when '1' then 20 else 30 end",
    "case when inquiries > 1 then 5 when grade = true then 6 else 7 end",
    "if(tenure is not null and not debt between 0.1 and 0.3 or grade is distinct from '2', 1, 2)",
    " + ".join(["debt"] * 39),  # the deepest that is exported
]


@dataclass(frozen=True)
class Database:
    """A connection with a DB-API cursor, and the dialect that it runs."""

    dialect_name: str
    cursor: Any

    def fetch_frame(self, sql):
        self.cursor.execute(sql)
        return pd.DataFrame(list(self.cursor.fetchall()), columns=[column[0] for column in self.cursor.description])

    def create_table(self, frame, types):
        dialect = find_dialect(self.dialect_name)
        table = dialect.quote_name(TABLE)
        columns = ", ".join(f"{dialect.quote_name(name)} {types[name]}" for name in frame)
        rows = (", ".join(self._quote_value(value) for value in row) for row in frame.itertuples(index=False))
        self.cursor.execute(f"drop table if exists {table}")
        self.cursor.execute(f"create table {table} ({columns})")
        self.cursor.execute(f"insert into {table} values ({'), ('.join(rows)})")

    def render_query(self, promotion, check=False):
        return render_promotion(promotion, find_dialect(self.dialect_name), TABLE, check)

    def _quote_value(self, value):
        if pd.isna(value):
            return "null"
        return find_dialect(self.dialect_name).quote_text(value) if isinstance(value, str) else str(value)


def generate_edge_case_book(row_count, seed):
    frame, rng = generate_scored_book(row_count, seed).drop(columns="noise"), np.random.default_rng(seed)
    is_bad = frame.status == "bad"
    frame = frame.assign(
        region=[rng.choice(REGIONS[region]).item() for region in frame.region],
        debt=frame.debt.round(2),
        branch=frame.index % 3 * 10.0,
        owner=rng.random(row_count) < np.where(is_bad, 0.3, 0.6),
        grade=np.where(is_bad & (rng.random(row_count) < 0.4), "X", rng.choice(["1.0", "2.0", "X"], row_count)),
        bureau=(rng.normal(650, 40, row_count) - 30 * is_bad).astype(int).astype(str),
        term=rng.choice([12, 36, 60], row_count, p=[0.45, 0.45, 0.1]),
    )
    frame.loc[frame.index % 15 == 0, "inquiries"] = -9
    for value, bad_share, good_share in (("B", 0.15, 0.03), ("N", 0.02, 0.1), ("inf", 0.1, 0.03)):
        frame.loc[rng.random(row_count) < np.where(is_bad, bad_share, good_share), "bureau"] = value
    return frame.rename(columns=NAMES)


def build_applications():
    frame = generate_edge_case_book(200, 1).drop(columns="status")
    changes = [
        *((REGION, text) for text in ("ÎLE-de-FRANCE ", "\to'neil \\ 50% ${X}\u00a0", "Atlantis", "N/A", None)),
        *((REGION, text) for text in ("PEÑA", "Péna", "izmir", "βολοσ", "Pen\u0303a")),
        *(("bureau", text) for text in (" b", "high", "", "-inf", "1e999", "12abc", None)),
        *((DEBT, number) for number in (np.nan, 9999.5, -1.0)),
        ("branch", 40),
        (TENURE, -999),
        ("amount", np.nan),
        ("amount", -5),
        ("amount", 123456.7),
    ]
    for row_index, (column, value) in enumerate(changes):
        frame.loc[row_index, column] = value
    return frame


def promote_models(directory):
    """Return the promotion and the live decisions of a logistic model, a scorecard and boosting."""
    settings = {
        "id": "Loan Id",
        "predictors": PREDICTORS,
        "categorical": "branch",
        "missing": "-999",
        "where": "term < 60",
        "gain": f"""amount * case when "{REGION}" = 'Peña' then 1 / 2 when owner = true then 0.4 else 0.2 end - 50""",
        # Many applicants then have exactly the cut-off's pd.
        "policy": "max_profit",
    }
    scorecard = {"name": "card", "kind": "scorecard", "select": "none", "special_codes": {INQUIRIES: [-9, -8]}}
    trees = {"name": "trees", "kind": "boosting", "max_rounds": 12}
    scorecard["bins"] = {TENURE: ["missing", 30, 50]}
    warehouse, results = (
        train_models(directory, generate_edge_case_book(2000, 0), ["plain", scorecard, trees], **settings),
        {},
    )
    for model in ("plain", "card", "trees"):
        cutline.promote(model, folder=directory)
        results[model] = load_current_promotion(warehouse), warehouse.decide(build_applications())
    return results


def load_current_promotion(warehouse):
    with open_warehouse(warehouse.path) as reader:
        return load_promotion(reader, get_current_promotion_id(reader))


def replace_gain(promotion, text):
    """`text` names the columns as they were before NAMES."""
    schema = promotion.input_schema
    aliases = {name: bind_expression('"' + new.replace('"', '""') + '"', "gain", schema) for name, new in NAMES.items()}
    gain = BoundExpression.from_sql(text, bind_expression(text, "gain", schema, aliases))
    return type(promotion).model_validate(promotion.model_dump() | {"gain": gain})


def assert_decisions_match(database, promotion, expected, types):
    """`types` are the column types of fractions, whole numbers, booleans and text."""
    fraction_type, integer_type, boolean_type, text_type = types
    frame = build_applications()
    column_types = dict.fromkeys(frame, text_type) | dict.fromkeys([DEBT, "amount"], fraction_type)
    column_types |= dict.fromkeys([INQUIRIES, TENURE, "branch", "term"], integer_type) | {"owner": boolean_type}
    database.create_table(frame, column_types)
    actual = database.fetch_frame(database.render_query(promotion)).sort_values("account_id", ignore_index=True)
    assert set(expected.decision) == {"accept", "reject", "refer"}
    assert actual.account_id.str.strip().tolist() == expected.account_id.tolist()
    for column in ("flags", "decision", "decided_by", "reasons"):
        assert actual[column].fillna("").tolist() == expected[column].fillna("").tolist()
    for column in ("pd", "score", "expected_profit"):
        np.testing.assert_allclose(actual[column].astype(float), expected[column], rtol=0, atol=1e-9)


def assert_check_passes(database, promotion):
    differences = database.fetch_frame(database.render_query(promotion, check=True))
    assert differences.empty, differences.head(8).T.to_string()


def assert_check_finds_damage(database, promotion):
    """The scorecard's first cut of debt moves to the other side of `<`."""
    sql, column = database.render_query(promotion, check=True), find_dialect(database.dialect_name).quote_name(DEBT)
    cut = promotion.model.characteristics[DEBT].bins.cuts[0]
    differences = database.fetch_frame(sql.replace(f"{column} < {cut}", f"{column} <= {cut}"))
    assert set(differences.changed_column.dropna()) >= {DEBT}
    assert cut in set(differences[differences.changed_column == DEBT].changed_value.astype(float))
