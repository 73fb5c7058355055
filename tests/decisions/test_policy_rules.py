"""Rules, limits and reasons on a few applications, and the policies that are refused."""

import json

import numpy as np
import pytest

import cutline
from cutline import CutlineError
from decisions.policy_oracle import generate_policy_book
from decisions.projects import build_applications, copy_project, train_models
from helpers import fetch_rows

RULES = [
    {"name": "blocked", "when": "loan_id = 'A9'", "then": "reject"},
    {"name": "late", "when": "coalesce(judgments, 0) > 1", "then": "reject", "reason": "Recent judgments"},
    {"name": "staff", "when": "channel = 'staff'", "then": "accept"},
    {"name": "own_grade", "when": "loan.grade = 'z' and grade = 'B'", "then": "refer"},
]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    book, directory = generate_policy_book(800, 1), tmp_path_factory.mktemp("rules")
    book = book.assign(
        gender=np.resize(["f", "m"], len(book)), grade="y", recoveries=(book.status == "bad") * book.amount
    )
    policy = {"rules": RULES, "limit": "case when inquiries < 5 then 5000 else 0 end"}
    warehouse = train_models(
        directory,
        book,
        ["plain", "card"],
        good="good",
        derive={"is_f": "gender = 'f'"},
        policy="own",
        policies={"own": policy},
        grades={"B": 1, "A": 0.1},
        labels={"debt": "Debt", "tenure": "Time in the job"},
        reasons={"debt": "Debts are high, for the income", "limit": "Nothing to offer"},
    )
    cutline.promote("plain", folder=directory, force=True)
    return warehouse


def test_first_rule_then_flags_then_cutoff_then_limit(warehouse):
    cases = [
        ({}, "accept", "cutoff", None, 1000),
        ({"amount": 8000}, "accept", "cutoff", None, 5000),
        ({"judgments": 2, "channel": "staff"}, "reject", "late", "Recent judgments", 0),
        ({"judgments": "two"}, "refer", "late", None, 1000),  # unreadable, which `coalesce` must not hide
        ({"channel": None}, "refer", "staff", None, 1000),
        ({"channel": "Staff", "debt": 0.9, "region": "moon"}, "accept", "staff", None, 1000),
        ({"region": "moon"}, "refer", "flags", None, 1000),
        ({"debt": 0.9, "tenure": 21}, "reject", "cutoff", "Debts are high, for the income; Time in the job", 0),
        ({"channel": "staff", "inquiries": 5}, "reject", "limit", "Nothing to offer", 0),
        ({}, "reject", "blocked", "blocked", 0),
        ({"grade": "z", "debt": 0.9}, "refer", "own_grade", None, 1000),
    ]
    defaults = {"judgments": 0, "channel": "web", "grade": "y"}
    decided = warehouse.decide(build_applications(*(defaults | change for change, *_ in cases)))
    actual = decided[["decision", "decided_by", "reasons", "amount_lent"]].astype(object)
    assert actual.where(actual.notna(), None).to_numpy().tolist() == [expected for _, *expected in cases]
    assert decided.expected_profit[1] == pytest.approx(5 * decided.expected_profit[0])


def test_batch_must_have_the_columns_of_the_rules(warehouse):
    with pytest.raises(CutlineError, match="lacks columns that are needed: judgments, channel, grade"):
        warehouse.decide(build_applications({}))


def test_notices_name_idle_rules_null_rules_and_hidden_columns(warehouse):
    notices = fetch_rows(warehouse, "notices", topic="rules")
    assert sorted(zip(notices.code, notices.message.str.extract(r"ule (\w+)")[0], strict=True)) == [
        ("column_hidden", "own_grade"),
        ("rule_is_null", "staff"),
        ("rule_never_fires", "blocked"),
        ("rule_never_fires", "own_grade"),
    ]


def test_run_history_masks_an_id_in_a_rule(warehouse):
    rules = json.loads(warehouse["runs"].settings[0])["policies"]["own"]["rules"]
    assert [rule["when"] for rule in rules[:2]] == ["loan_id = '…'", RULES[1]["when"]]


def build_rule(when, **policy):
    return {"policies": {"own": {"rules": [{"name": "r", "when": when, "then": "reject"}], **policy}}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (build_rule("gender = 'f'"), 'rule r: it reads "gender", which is protected'),
        (build_rule("is_f = 'true'"), '"is_f", derived from "gender", which is protected'),
        (build_rule("status = 'bad'"), '"status", which is the target'),
        (
            {"policies": {"own": {"limit": "9000 - recoveries"}}},
            'limit: it reads "recoveries", which gives the outcome',
        ),
        (build_rule("judgmnts > 0"), 'Did you mean "judgments"'),
        (build_rule("judgments"), "is not a condition"),
        (build_rule("channel > 3"), "rule r: `channel > 3` fails"),
        (build_rule("random() < 0.1"), "fails"),
        (build_rule("score < 500"), "each model has its own scale. Add `model`"),
        (build_rule("ltv > 1", score=500), "`score` needs `model`"),
        (build_rule("ltv > 1", score=500, model="plain"), "is its pd, from 0 to 1, not 500"),
        (build_rule("ltv > 1", model="cart"), 'Did you mean "card"'),
        (build_rule("ltv > 1", cutoff=0.1, accept_rate=0.5), "at most one of"),
        ({"policies": {"own": {"limit": "channel"}}}, "is not a number"),
        ({"policies": {"own": {"rules": RULES[:1] * 2}}}, '"blocked" is used twice'),
        ({"grades": {"A": 0.5}}, "a pd above 0.5 has no grade"),
        ({"reasons": {"dept": "x"}}, 'reasons: there is no column "dept"'),
    ],
)
def test_invalid_policy_is_refused_with_its_cause(warehouse, settings, message):
    with pytest.raises(CutlineError, match=message):
        cutline.build(folder=warehouse.folder, **settings)


@pytest.mark.slow
def test_policy_on_one_scale_promotes_no_other_model(warehouse, tmp_path):
    copy = copy_project(warehouse, tmp_path / "project")
    cutline.build(folder=copy.folder, **build_rule("ltv > 0.5", accept_rate=0.9, model="card"))
    assert "target_missed" in set(copy["notices"].code)
    with pytest.raises(CutlineError, match="is written for model card"):
        cutline.promote("plain", folder=copy.folder, force=True)
