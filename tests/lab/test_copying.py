"""`apply` adds a column and changes nothing else. What it writes is read back by another library."""

import csv
import datetime
import decimal
import json
import os

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

import propriety as pr
from propriety.lab.apply import apply
from propriety.lab.cautions import collected
from propriety.lab.reading import limits
from propriety.lab.reading.workbook import as_shown
from tests.lab.samples import cells

# A letter follows each line break, since a note whose lines begin with scores is refused as rows between ditto marks.
PIECES = ["0", "007", "NA", "1e5", "TRUE", '"', "'", ",", ";", "|", "\\", "é", "€", " ", "a=b", "\t", "\nx", "\r\nx"]


@pytest.fixture
def applied(tmp_path, monkeypatch):
    """Apply the map that divides the odds by 4."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(limits, "BATCH", 64)
    (saved := tmp_path / "map.json").write_text(pr.shift_prior(trained=0.5, deployed=0.2).to_json())

    def applied(name, out="out.csv"):
        settings = pr.lab.Settings(score_column="score")
        with collected():
            apply(saved, tmp_path / name, tmp_path / out, settings, overwrite=True, progress=lambda _: None)
        return tmp_path / out

    return applied


def random_table(rng):
    n, names = rng.integers(1, 40), rng.permutation(["score", "a b", "ü", "x;y"][: rng.integers(2, 5)]).tolist()
    columns = {name: ["".join(rng.choice(PIECES, rng.integers(4))) for _ in range(n)] for name in names}
    return columns | {"score": [f"{score:.{rng.integers(1, 9)}f}" for score in rng.uniform(0.1, 0.9, n)]}


def assert_copied(rows, columns):
    assert [row[:-1] for row in rows] == [list(columns), *map(list, zip(*columns.values(), strict=True))]
    scores = np.array(columns["score"], float)
    np.testing.assert_allclose([float(row[-1]) for row in rows[1:]], scores / (scores + 4 * (1 - scores)))


@pytest.mark.parametrize("seed", range(24))
def test_every_cell_of_a_random_csv_file_is_unchanged(applied, seed):
    columns = random_table(np.random.default_rng(seed))
    separator, encoding = ",;\t|"[seed % 4], ["utf-8-sig", "cp1252", "utf-16"][seed % 3]
    with open("in.csv", "w", newline="", encoding=encoding) as file:
        quoting = csv.QUOTE_ALL if seed % 5 == 0 else csv.QUOTE_MINIMAL
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            [columns, *zip(*columns.values(), strict=True)]
        )
    assert_copied(cells(applied("in.csv"), encoding, delimiter=separator), columns)


@pytest.mark.parametrize("seed", range(6))
def test_every_cell_of_a_random_workbook_or_parquet_file_is_unchanged(applied, seed):
    columns = random_table(np.random.default_rng(seed))
    pl.DataFrame(columns).write_parquet("in.parquet")
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        for i, (name, column) in enumerate(columns.items()):
            sheet.write_column(0, i, [name, *column])
    for name in ("in.parquet", "in.xlsx"):
        assert_copied(cells(applied(name), "utf-8-sig"), columns)
        assert pl.read_parquet(applied(name, "out.parquet")).drop("probability").equals(pl.DataFrame(columns))


def test_plain_lines_keep_their_bytes_and_a_total_its_place(applied, tmp_path):
    (tmp_path / "in.csv").write_bytes(b'id;score;note\n007;0,80; a, b\n008;0,8;"x;y"\nTotal;1,6;\n')
    lines = applied("in.csv").read_bytes().split(b"\n")
    assert [line.rpartition(b";")[0] for line in lines] == (tmp_path / "in.csv").read_bytes().split(b"\n")
    assert (lines[1].rpartition(b";")[2][:2], lines[3]) == (b"0,", b"Total;1,6;;")


def test_formulas_become_text_once_and_numbers_stay_numbers(applied):
    risky = ["=1+1", "+44 20 7946", "@ann", "-1+1", "\t=1", " =1", "＝1", "-$5+A1"]
    harmless = ["-5", "+1.5e3", "-$5.00", "-5 %", "-", "'t Hart", "'=1", "a=b"]
    pd.DataFrame({"=a": risky + harmless, "score": 0.5}).to_csv("in.csv", index=False)
    once, twice = cells(applied("in.csv")), cells(applied("out.csv", "again.csv"))
    assert [row[0] for row in once] == [f"'{text}" for text in ["=a", *risky]] + harmless
    assert [row[:-1] for row in twice] == once


def test_parquet_keeps_its_types_and_as_csv_loses_nothing(applied):
    table = pa.table(
        {
            "score": pa.array([0.8, 0.5], pa.float32()),
            "price": pa.array([19.99, None], pa.float32()),
            "raw": [b"ab", b"\x00\xff"],
            "history": pa.array([[19.99] * 1500, []], pa.list_(pa.float32())),
            "home": [{"town": "Zoë"}, None],
            "id": [9007199254740993, None],
            "owed": [decimal.Decimal("1.10"), None],
            "seen": pa.array([datetime.datetime(2025, 1, 2, 3, 4), None], pa.timestamp("ms", "+01:00")),
            "plan": pa.array(["a", None]).dictionary_encode(),
        }
    )
    parquet.write_table(table, "in.parquet")
    assert (
        pl.read_parquet(applied("in.parquet", "out.parquet")).drop("probability").equals(pl.read_parquet("in.parquet"))
    )
    _, first, second = cells(applied("in.parquet"))
    assert json.loads(first.pop(3)) == [19.99] * 1500
    expected = ["0.8", "19.99", "ab", '{"town": "Zoë"}', "9007199254740993", "1.10", "2025-01-02 04:04:00+01:00", "a"]
    assert (first[:-1], second[:-1]) == (expected, ["0.5", "", r"\x00\xff", "[]", "", "", "", "", ""])


@pytest.mark.parametrize("out", ["out.xlsx", "out.xlsb", "out.jsonl", "out.ndjson"])
def test_csv_is_not_written_under_the_name_of_another_kind(applied, tmp_path, out):
    (tmp_path / "in.csv").write_text("score\n0.5\n")
    with pytest.raises(ValueError, match=r"ends in \.csv or \.parquet"):
        applied("in.csv", out)


def test_a_workbook_is_copied_as_its_user_sees_it(applied):
    book = openpyxl.Workbook()
    for row in (["zip", "score", "note", "ok", "day"], [2134, 0.8, "#N/A", True, datetime.date(2025, 1, 31)]):
        book.active.append(row)
    book.active["A2"].number_format, book.active["B2"].number_format = "00000", "0%"
    book.active["F2"].number_format = "0.00"  # formatted, but empty
    book.save("in.xlsx")
    assert cells(applied("in.xlsx"))[1][:5] == ["02134", "80%", "#N/A", "TRUE", "2025-01-31"]
    book.active["C2"] = "=A2+1"
    book.save("in.xlsx")
    with pytest.raises(ValueError, match="row 2: a formula has no stored value"):
        applied("in.xlsx")


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (12345678, "000-00-0000", "012-34-5678"),
        (42, '"C"0000', "C0042"),
        (1234567, "00000", "1234567"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "-$1,234.50"),
        (5, "#,##0.00\\ [$€-407]", "5.00 €"),
        (0.123456, "0.00", "0.123456"),
        (0.07, "0.0%", "7.0%"),
        (1200, "0", "1200"),
        (1200, "0.00E+00", "1200"),
        (1200, '#,##0,"k"', "1200"),
    ],
)
def test_a_number_format_adds_its_zeros_and_signs_and_rounds_nothing(value, form, text):
    assert as_shown(value, form) == text


@pytest.mark.skipif(os.name != "posix", reason="uses file modes")
def test_a_private_result_stays_private_when_it_is_replaced(applied, tmp_path):
    (tmp_path / "in.csv").write_text("score\n0.5\n")
    applied("in.csv").chmod(0o600)
    assert applied("in.csv").stat().st_mode & 0o777 == 0o600
