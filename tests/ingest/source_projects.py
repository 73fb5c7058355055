"""A book split into three raw tables, and the flat file that pandas joins from them."""

import numpy as np
import pandas as pd

import cutline
from helpers import ECONOMICS, generate_book

SETTINGS = {"target": "status", "bad": "bad", "id": "loan_id", "amount": "amount", "clusters": 0} | ECONOMICS
SETTINGS["models"] = [{"name": "plain", "kind": "logistic", "select": "none"}]
BOOK_SQL = """\
select loans.*, bureau.* exclude (customer_id), status
from {{ source('files', 'loans') }} as loans
inner join bureau on loans.customer_id = bureau.customer_id
left join {{ ref('statuses') }} using (loan_id)
"""
STATUSES_SQL = "select loan_id, if(max(days_late) >= 90, 'bad', 'good') as status from ledger group by loan_id"
# They hold the times, the settings and the hash of the input, which differ between any two kinds of source.
_RUN_VIEWS = ("runs", "metric_history", "notices", "warehouse_status")


def generate_tables(row_count=600, seed=0):
    """Return loans, bureau and ledger. The bureau lacks the first 7 customers, and the ledger has 2 rows per loan."""
    book, rng = generate_book(row_count, seed), np.random.default_rng(seed)
    book["customer_id"] = rng.permutation(row_count) + 1000
    book["issued_on"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, row_count), "D")).date
    loans = book[["loan_id", "customer_id", "issued_on", "amount", "region"]]
    bureau = book[["customer_id", "debt", "inquiries", "tenure"]][7:]
    late = book[["loan_id"]].assign(days_late=np.where(book.status == "bad", 120, 30))
    return {"loans": loans, "bureau": bureau, "ledger": pd.concat([late.assign(days_late=0), late])}


def join_tables(tables):
    is_bad = tables["ledger"].groupby("loan_id").days_late.max() >= 90
    book = tables["loans"].merge(tables["bureau"], on="customer_id")
    return book.assign(status=np.where(book.loan_id.map(is_bad), "bad", "good")).sort_values("loan_id")


def write_prepare_files(directory, **files):
    (directory / "sql/prepare").mkdir(parents=True, exist_ok=True)
    for name, text in ({"book": BOOK_SQL, "statuses": STATUSES_SQL} | files).items():
        (directory / f"sql/prepare/{name}.sql").write_text(text)


def run_flat_file(directory, frame, **settings):
    directory.mkdir()
    frame.to_csv(directory / "flat.csv", index=False)
    return cutline.run(directory / "flat.csv", folder=directory, **SETTINGS | settings)


def assert_same_warehouse(actual, expected):
    """Compare the parsed loans in order, and every view but those that describe the run itself."""
    pd.testing.assert_frame_equal(*(w.query("from raw.input") for w in (actual, expected)), check_exact=True)
    assert actual.views() == expected.views()
    for view in set(expected.views()) - set(_RUN_VIEWS):
        frames = (warehouse.query(f"from {view} order by all") for warehouse in (actual, expected))
        pd.testing.assert_frame_equal(*frames, obj=view, rtol=1e-9)
