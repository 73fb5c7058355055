"""Random policies, and their decisions and money computed in pandas, with no SQL."""

import numpy as np
import pandas as pd

from decisions.projects import generate_scored_book

GRADES = {"A": 0.05, "B'": 0.12, "C": 0.3, "D": 1}
CHANNELS = ["web", "o'clock", "staff"]


def generate_policy_book(row_count, seed):
    """`judgments`, `ltv` and `channel` are no predictors, and have NULLs. Validation also has flagged accounts."""
    book, rng = generate_scored_book(row_count, seed), np.random.default_rng(seed)
    book = book.assign(
        judgments=rng.poisson(np.where(book.status == "bad", 0.4, 0.1)).astype(float),
        ltv=rng.uniform(0.3, 1.2, row_count).round(2),
        channel=rng.choice(CHANNELS, row_count, p=[0.7, 0.2, 0.1]),
        weight=rng.choice([1, 2.5], row_count),
        part=np.where(rng.random(row_count) < 0.4, "validation", "train"),
    )
    for column in ("judgments", "ltv", "channel"):
        book.loc[rng.random(row_count) < 0.03, column] = None
    book.loc[(book.part == "validation") & (rng.random(row_count) < 0.04), "region"] = "islands"
    book.loc[rng.random(row_count) < 0.03, "status"] = "current"
    return book


def draw_policy(rng, score):
    """Return a policy's settings, and the same rules and limit as functions. `score` is a middling one of `card`."""
    ltv, pd_bound, low = rng.uniform(0.9, 1.15), rng.uniform(0.3, 0.6), score + int(rng.integers(-15, 15))
    conditions = {
        "judgments > 1": lambda rows: rows.judgments > 1,
        f"ltv > {ltv:.2f}": lambda rows: rows.ltv > round(ltv, 2),
        "channel = 'STAFF'": lambda rows: rows.channel == "staff",
        "channel = 'o''clock' and ltv < 0.5": lambda rows: (rows.channel == "o'clock") & (rows.ltv < 0.5),
        "tenure < 23 or judgments = 1": lambda rows: (rows.tenure < 23) | (rows.judgments == 1),
        "ltv is null": lambda rows: rows.ltv.isna().astype("boolean"),
        f"score between {low} and {low + 5}": lambda rows: rows.card_score.between(low, low + 5),
        f"pd * ltv > {pd_bound:.2f}": lambda rows: rows.pd * rows.ltv > round(pd_bound, 2),
        "grade = 'C' and amount > 15000": lambda rows: (rows.grade == "C") & (rows.amount > 15000),
    }
    limits = {
        None: None,
        "12000": lambda rows: pd.Series(12000.0, rows.index),
        "20000 * (1.1 - ltv)": lambda rows: 20000 * (1.1 - rows.ltv),
        "case grade when 'A' then 15000 when 'B''' then 8000 when 'D' then 0 end": lambda rows: rows.grade.map(
            {"A": 15000, "B'": 8000, "D": 0}
        ),
    }
    texts = rng.choice(list(conditions), rng.integers(2, 7), replace=False).tolist()
    rules = [
        {"name": f"rule's {index}", "when": text, "then": str(rng.choice(["accept", "reject", "reject", "refer"]))}
        | ({"reason": f"Réason \\ {index}"} if index % 2 else {})
        for index, text in enumerate(texts)
    ]
    cutoffs = [{}, {"score": score}, {"cutoff": 0.2}, {"accept_rate": 0.5}, {"max_bad_rate": 0.15}]
    limit = list(limits)[rng.integers(len(limits))]
    settings = cutoffs[rng.integers(len(cutoffs))] | {"model": "card", "rules": rules, "limit": limit}
    return settings, ([conditions[text] for text in texts], limits[limit])


def list_scored_rows(warehouse, book, model):
    """Return the book with the pd of `model`, its grade, whether it has flags, and the score of `card`."""
    query = "select account_id, pd, score, flags from backtest where (model, policy) = (?, 'accept_all')"
    own, card = (warehouse.query(query, name).set_index("account_id") for name in (model, "card"))
    rows = book.set_index("loan_id").assign(pd=own.pd, is_flagged=own["flags"].notna(), card_score=card.score)
    rows["grade"] = pd.cut(rows.pd, [-1, *GRADES.values()], labels=list(GRADES)).astype(str)
    rows["cash"] = np.select([rows.status == "bad", rows.status == "good"], [-rows.amount, 0.3 * rows.amount], np.nan)
    return rows


def decide_rows(rows, settings, functions, cutoff):
    """Decide one account at a time. `cutoff` is a pd, or NaN for break-even."""
    conditions, compute_limit = functions
    nullable = rows.convert_dtypes()
    truths = [condition(nullable).tolist() for condition in conditions]
    limits = compute_limit(rows).astype(float).tolist() if compute_limit else [np.inf] * len(rows)
    results = []
    for index, row in enumerate(rows.itertuples()):
        is_safe = row.pd <= (0.3 / 1.3 if np.isnan(cutoff) else cutoff)
        name, decision = ("flags", "refer") if row.is_flagged else ("cutoff", "accept" if is_safe else "reject")
        for rule, truth in zip(settings["rules"], truths, strict=True):
            if truth[index] is pd.NA or truth[index]:
                name, decision = rule["name"], "refer" if truth[index] is pd.NA else rule["then"]
                break
        limit = limits[index]
        is_lent = (is_safe if decision == "refer" else decision == "accept") and not limit <= 0
        if decision == "accept" and not limit > 0:
            name, decision = "limit", "refer" if np.isnan(limit) else "reject"
        share = limit / row.amount if 0 < limit < row.amount else 1
        amount_lent = 0 if decision == "reject" else np.clip(limit, 0, row.amount)
        results.append((name, decision, is_safe, is_lent, share, amount_lent, is_lent * share * row.cash))
    columns = ["decided_by", "decision", "is_safe", "is_lent", "share", "amount_lent", "profit"]
    return rows.join(pd.DataFrame(results, rows.index, columns))
