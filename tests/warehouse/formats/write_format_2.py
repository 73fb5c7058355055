"""Write format_2.tar.xz. Run it in an empty directory, with Cutline at 8360577.

The archive has the layout of format_1.tar.xz. February has outcomes for most loans, and March for a few.
"""

import tarfile
from pathlib import Path

import duckdb
import pandas as pd
from write_format_1 import generate_applications, generate_loans, remove_owner

import cutline

SETTINGS = """\
data: loans.csv
target: status
bad: bad
id: loan_id
date: opened
amount: amount
gain: amount * case when region = 'west' then 0.45 else 0.3 end
loss: amount
exclude: [borrower_name, amount]
categorical: [branch]
clusters: 2
models:
  - logistic
  - scorecard
  - boosting
  - {name: bureau, kind: imported, column: bureau_score, scale: higher_is_safer}
"""


def write_history():
    Path("cutline.yml").write_text(SETTINGS)
    generate_loans(1500, 0).assign(opened=pd.date_range("2021-01-01", periods=1500)).to_csv("loans.csv", index=False)
    generate_applications().to_csv("applications.csv", index=False)
    warehouse, decisions = cutline.run(), []
    for model in warehouse["models"].model:
        promotion_id = cutline.promote(model, force=True).promotion["promotion_id"]
        decisions.append(warehouse.decide("applications.csv").assign(promotion_id=promotion_id))
    cutline.score("applications.csv", "2026-01")
    february, march = generate_loans(150, 2), generate_loans(150, 3)
    cutline.score(february, "2026-02")
    cutline.score(march, "2026-03")
    cutline.outcomes(pd.concat([february[:145], march[:30]]))
    cutline.outcomes(february[:10].assign(status="bad"))
    with duckdb.connect("warehouse.duckdb") as connection:
        connection.execute("create table targets as select 'north' as region, 0.07 as max_bad_rate")
        connection.execute("create view accepted as select account_id from decisions where decision = 'accept'")
    Path("expected").mkdir()
    pd.concat(decisions).to_csv("expected/decide.csv", index=False)
    for view in ("runs", "metric_history", "promotions", "decisions", "outcome_history", "batches", "drift", "profit"):
        warehouse[view].to_csv(f"expected/{view}.csv", index=False)


if __name__ == "__main__":
    write_history()
    with tarfile.open("format_2.tar.xz", "w:xz") as archive:
        for name in ("cutline.yml", "loans.csv", "applications.csv", "warehouse.duckdb", "expected"):
            archive.add(name, filter=remove_owner)
