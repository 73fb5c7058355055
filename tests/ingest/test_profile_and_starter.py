import pandas as pd
import pytest
import yaml
from ingest_helpers import read_book, write_file

from cutline.dataset.starter import generate_settings
from cutline.ingest.profile import profile_columns
from cutline.settings.reading import ReadOptions

REAL_ROWS = {
    "auto_loans.csv": 5_837,
    "datacamp_test.csv": 9_697,
    "german.data": 1_000,
    "german_recoded.csv": 1_000,
    "HBAT_Split_60.xlsx": 100,
    "lending_club_2007.csv": 39_786,
    "lending_club_sample.csv": 2_000,
    "taiwan.csv": 30_000,
    "thomas.csv": 1_225,
    "ucla_binary.csv": 400,
}


def test_profile_reports_type_missing_share_and_range(tmp_path):
    book = read_book(write_file(tmp_path, "rate,home\n" + "5%,Rent\n12.5%,own\n5%,RENT\n,Rent\n" * 4))
    assert [list(row.values()) for row in profile_columns(book.connection, "book", book.result.schema)] == [
        [1, "rate", "number", "percentage, 12.5% as 12.5", 0.25, 2, "5", "20"],
        [2, "home", "text", "text", 0, 2, None, None],
    ]


def test_starter_settings_suggest_target_and_leave_bad_empty(tmp_path):
    path = write_file(tmp_path, "loan_id,status,dti,country\n1,Paid,0.2,FR\n2,Paid,0.3,FR\n3,Lost,0.4,FR\n")
    text = generate_settings(path, str(path), ReadOptions(missing=["-9"]))
    assert "status: Paid (2), Lost (1)" in text
    expected = {"data": str(path), "missing": ["-9"], "target": "status", "bad": None, "predictors": ["dti"]}
    assert yaml.safe_load(text) == expected


def test_starter_settings_quote_any_column_name(tmp_path):
    names = ["yes", "null", "1e3", "a: b", "# c", "- d", 'e"f', "*g", "收入", "2020-01-01", "h\u2028i"]
    pd.DataFrame({name: [1, 2, 3] for name in names}).to_csv(tmp_path / "a #1.csv", index=False)
    assert yaml.safe_load(generate_settings(tmp_path / "a #1.csv", "a #1.csv", ReadOptions()))["predictors"] == names


@pytest.mark.parametrize("name", REAL_ROWS)
def test_real_files_load_all_rows_without_settings(data, name):
    book = read_book(data / name)
    assert book.result.row_counts == (REAL_ROWS[name],)
    assert not [notice for notice in book.notices if notice.severity == "warning"]


def test_the_second_header_row_of_the_taiwan_file_names_the_columns(data):
    columns = read_book(data / "taiwan.csv").result.schema.columns
    assert (columns[1].name, columns[-1].name) == ("LIMIT_BAL", "default payment next month")


def test_sas_table_equals_its_csv_export(data):
    exported, original = read_book(data / "hmeq.csv").columns, read_book(data / "hmeq.sas7bdat").columns
    assert list(original) == list(exported)
    for name, values in exported.items():
        expected = [pytest.approx(v, rel=1e-9) if isinstance(v, float) else v for v in values]
        assert original[name] == expected  # the export keeps eleven digits
