"""A file as people save it gives what the clean one does, or a message with the cause, the line and the setting."""

import csv
import datetime
import gzip
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from propriety import lab
from propriety.lab import reading
from propriety.lab.cautions import collected
from propriety.lab.reading import limits

HEADER = "id,score,left\n"
PLAIN = HEADER + "007,0.1234,1\nNA,0.5,0\nZoë,0.87,\n"
NOTED = "id,score,left,note\n"


def read_table(table, **settings):
    settings = lab.Settings(**{"score_column": "score", "outcome_column": "left"} | settings)
    with collected() as cautions:
        checked, source = reading.read(table, settings)
    return SimpleNamespace(**vars(checked), source=source, said=" ".join(each.text for each in cautions))


@pytest.fixture(params=[16, 1000], ids=["in pieces", "whole"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", request.param)

    def read(content, name="in.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **settings)

    return read


def assert_plain(table):
    assert table.rows.scores.tolist() == [0.1234, 0.5, 0.87]
    np.testing.assert_array_equal(table.rows.outcomes, [1, 0, np.nan])


JSON_LINES = '{"score": 0.1234, "left": true}\n\n{"left": 0, "score": "0.5", "more": [1]}\n{"score": 0.87}\n'
SAME = {
    "plain": (PLAIN, {}),
    "no ids": ("score,left\n0.1234,1\n0.5,0\n0.87,", {}),
    "ids that repeat": (HEADER + "a,0.1234,1\na,0.5,0\na,0.87,", {"id_column": "id"}),
    "Windows line ends": (PLAIN.replace("\n", "\r\n"), {}),
    "old Mac line ends": (PLAIN.replace("\n", "\r"), {}),
    "byte-order mark": ('\ufeff"score",left\n0.1234,1\n0.5,0\n0.87,', {}),
    "cp1252": (PLAIN.encode("cp1252"), {}),
    "an encoding of one's own": (PLAIN.replace("Zoë", "顧客").encode("shift_jis"), {"encoding": "shift_jis"}),
    "gzip": (gzip.compress(PLAIN.encode("cp1252"), mtime=0), {"name": "in.csv.GZ"}),
    "JSON Lines": (JSON_LINES, {"name": "in.jsonl"}),
    "gzipped JSON Lines": (gzip.compress(JSON_LINES.encode(), mtime=0), {"name": "in.ndjson.gz"}),
    "a code fence": (f"```csv\n{PLAIN}```\n", {}),
    "a space before a quote": ('id, score, left\n"a,", 0.1234, 1\n "b, ""c""", "0.5", 0\nc, 0.87, ', {}),
    "a separator of two bytes": (PLAIN.replace(",", "¦"), {"separator": "¦"}),
    "full-width digits": (PLAIN.replace("0.5", "０.５"), {}),
    "a note like a row": (NOTED + 'a,0.1234,1,"called\nagain, twice, no, answer"\nb,0.5,0,\nc,0.87,,', {}),
    "an address first": ('to,score,left\n"1 High St,\nLeeds",0.1234,1\n"2, Low Rd,\n3, York",0.5,0\nc,0.87,', {}),
    "Unicode text": (PLAIN.replace(",", "\t").encode("utf-16"), {}),
    "semicolons": (PLAIN.replace(",", ";"), {}),
    "tabs": (PLAIN.replace(",", "\t"), {}),
    "bars": (PLAIN.replace(",", "|"), {}),
    "a separator of one's own": (PLAIN.replace(",", "~"), {"separator": "~"}),
    "decimal commas": (PLAIN.replace(",", ";").replace(".", ","), {}),
    "quoted decimal commas": (HEADER + 'a,"0,1234",1\nb,"0,5",0\nc,"0,87",', {}),
    "a comma in a name": ("id, text;score;left\na;0,1234;1\nb;0,5;0\nc;0,87;", {}),
    "a comma in the score's name": (PLAIN.replace("score", '"p, raw"'), {"score_column": "p, raw"}),
    "per cent signs": (HEADER + "a,12.34%,1\nb,50\xa0%,0\nc,87%,", {}),
    "percentages": (HEADER + "a,12.34,1\nb,5e1,0\nc,87,", {"percent": True}),
    "exponents": (HEADER + "a,1.234E-1,1\nb,.5,0\nc,+87e-2,", {}),
    "title": ("Churn; May; 2025\n\n" + PLAIN, {}),
    "a title that holds the score's name": ("Score,May\n" + PLAIN, {}),
    "a title to skip": ("score,left\n" + PLAIN, {"skip_rows": 1}),
    "Excel's first line": ("sep=;\n" + PLAIN.replace(",", ";"), {}),
    "capitals": (PLAIN.replace("score,left", "Score ,LEFT"), {}),
    "an exact name beside another case": ("Score,score,left\n9,0.1234,1\n9,0.5,0\n9,0.87,", {}),
    "padding": (PLAIN.replace(",", " , "), {}),
    "empty rows": (PLAIN.replace("NA", "\n,,\n  \nNA") + "\n\n", {}),
    "unnamed columns": (PLAIN.replace("\n", ",,\n"), {}),
    "a spare separator in the header": (PLAIN.replace("left", "left,"), {}),
    "1 and 1.0": (HEADER + "a,0.1234,1.0\nb,0.5,0\nc,0.87,", {}),
    "Yes and no": (HEADER + "a,0.1234,Yes\nb,0.5,no\nc,0.87,", {"event": "yes"}),
    "from R": ('"","score","left"\n"1",0.1234,TRUE\n"2",0.5,FALSE\n"3",0.87,NA\n', {}),
    "words of one's own": (HEADER + "a,0.1234,Gone\nb,0.5,here\nc,0.87,?", {"event": "gone", "unknown": "?"}),
    "the event is no": (HEADER + "a,0.1234,no\nb,0.5,yes\nc,0.87,", {"event": "no"}),
    "blank for stayed": (HEADER + "a,0.1234,x\nb,0.5,\nc,0.87,NA", {"non_event": ""}),
    "a space after a quote": (HEADER + '"a" ,0.1234,1\n"b" ,0.5,0\n"c" ,0.87,', {}),
    "a long unused cell": (NOTED + f"a,0.1234,1,{'x' * 200_000}\nb,0.5,0,\nc,0.87,,", {}),
    "an address of two lines": (NOTED + 'a,0.1234,1,"1 High St,\nLeeds"\nb,0.5,0,5" nails\nc,0.87,,', {}),
    "a grade called average": ("grade,score,left\naverage,0.1234,1\ngood,0.5,0\naverage,0.87,", {}),
}


@pytest.mark.parametrize(("content", "settings"), SAME.values(), ids=SAME)
def test_a_file_saved_another_way_gives_the_same_rows_and_no_caution(read, content, settings):
    table = read(content, **settings)
    assert_plain(table)
    assert table.said == ""


@pytest.mark.parametrize("content", ["score\n0.25\n\n0.5\n", '"score"\n0,25\n50e-2', "May\nscore\n25%\n50%"])
def test_a_score_column_alone_is_read(read, content):
    assert read(content, outcome_column=None).rows.scores.tolist() == [0.25, 0.5]


def test_mixed_spellings_of_an_outcome_are_one_outcome(read):
    words = ["1", "1.0", "Yes", "yes", "TRUE", "0", "0.0", "No", "no", "FALSE"]
    assert read(HEADER + "".join(f"a,0.5,{word}\n" for word in words)).rows.outcomes.tolist() == [1] * 5 + [0] * 5


@pytest.mark.parametrize("name", ["José Müller", "Núñez", "5 €", "O’Neil – Æ", "½µ°"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("read", [1000], indirect=True)
def test_one_late_name_settles_the_encoding(read, name, encoding):
    table = read((HEADER + "a,0.5,1\nb,0.2,0\n" * 80 + f"{name},0.5,0\n").encode(encoding))
    assert table.source.rows_at([162]).id.tolist() == [name]


def outcomes(*words):
    return HEADER + "".join(f"a,0.5,{word}\n" for word in words)


REFUSED = {
    "empty": ("", {}, "in.csv is empty"),
    "header alone": (HEADER + ",,\n", {}, "no rows below it"),
    "another name": ("May\n" + PLAIN, {"score_column": "p"}, "Set `score_column` to one of 'id', 'score', 'left'"),
    "no such segment": (PLAIN, {"segment_column": "plan"}, "no column 'plan', for `segment_column`. It has 'id'"),
    "repeated column": ("score,score,left\n0.1,0.2,1", {}, "2 columns called 'score'"),
    "ditto marks": (
        'name,notes,score\nAnn,called,0.1\nBob,",0.2\nCy,x,0.3\nDi,",0.9\nEd,,0.5',
        {"outcome_column": None},
        "line 3: a quotation mark opens a cell that takes in the next 2 lines",
    ),
    "ditto marks in turn": (NOTED + 'a,0.5,0,x\nb,0.5,1,"\nc,0.5,0,"\n', {}, "line 3: .*next 1 line"),
    "a quote closed by inches": (NOTED + 'a,0.5,0,"x\n\nb,0.5,1,5" nails\n', {}, "line 2: .*next 2 lines"),
    "quotes in two columns": (NOTED + '"a,0.5,0,x\nb,0.5,1,5" nails\nc,0.1,0,\n', {}, "line 2: .*stray"),
    "a rounded id": (HEADER + "1,0.5,0\n1.25283E+12,0.5,1", {"id_column": "id"}, "line 3: .*'1.25283E.12', a long id"),
    "a rounded id on a list": (HEADER + '1,0.5,0\n"1,25283E+12",0.5,1', {"limit": 1}, "line 3: .*was rounded"),
    "a JSON array": ('[{"score": 0.5}]', {"name": "in.json"}, "line 1: this is not one JSON object"),
    "JSON Lines by another name": (JSON_LINES, {}, "name that ends in .jsonl"),
    "half of a gzip": (gzip.compress(PLAIN.encode(), mtime=0)[:-9], {"name": "in.gz"}, "in.gz cannot be read"),
    "pending": (outcomes("gone", "here", "Pending"), {"event": "gone"}, "line 4: .*`unknown='Pending'`"),
    "a slip": (outcomes("churned", "stayed", "chruned"), {"event": "churned"}, "line 4: .*Mend it if it is misspelt"),
    "maybe": (outcomes("yes", "no", "maybe"), {"event": "yes"}, "line 4: the outcome 'maybe'"),
    "a code for unknown": (outcomes(1, 0, 9), {"event": "1"}, "line 4: the outcome '9'"),
    "three classes": (outcomes(0, 1, 2), {}, "line 4: .*give `event` alone"),
    "bare decimal commas": (HEADER + "a,0,1,\nb,0,1,", {}, "line 2: .*3 cells.* has 4. A decimal comma"),
    "the other decimal mark": (PLAIN, {"decimal": ","}, "line 2: .*`decimal` says otherwise"),
    "short row": (PLAIN + "d,0.5\ne,0.5,1\n", {}, "line 5: the header has 3 cells"),
    "note below": (PLAIN + "\nSource: sales\n", {}, "line 6: .*delete any note"),
    "a total that does not add up": (PLAIN + "Somme,1.6,1\n", {}, "line 5: .*if it is a total"),
    "open quote": (NOTED + 'a,0.5,1,\nb,0.5,0,"\nc,0.5,1,\n', {}, "line 3: a quotation mark is never closed"),
    "0 to 100": (HEADER + "a,0.5,1\nb,87,0\nc,3,0", {}, "line 3: the score 87 .*`percent=True`"),
    "fractions as percentages": (PLAIN, {"percent": True}, "line 2: .*look like fractions"),
    "some per cent signs": (HEADER + "a,5%,1\nb,0.3,0", {}, "line 3: .*no % sign"),
    "over 100": (HEADER + "a,120%,1\nb,3%,0", {}, "line 2: .*between 0 and 100"),
    "log-odds": (HEADER + "a,-2.2,1\nb,1.3,0", {}, "line 2: .*log-odds, set `logits=True`"),
    "infinity": (HEADER + "a,inf,1\nb,0.3,0", {}, "line 2: the score inf is not between"),
    "blank score": (PLAIN + "d,,1\ne,nan,1", {}, r"line 5: .*blank or NA \(and in 1 more\).*`skip_unscored=True`"),
    "underscore": (PLAIN + "d,0_1,1", {}, "line 5: the score '0_1' is not a number"),
    "8,000 digits and an x": (PLAIN + f"d,{'1' * 8000}x,1", {}, r"line 5: the score '1{57}\.\.\.' is not a number"),
    "two files joined": (PLAIN + PLAIN, {}, "line 5: the score 'score' is not a number"),
    "A and B": (HEADER + "a,0.5,A\nb,0.5,B", {}, "line 2: .*holds 'A', 'B'. Set `event`"),
    "1 and 2": (HEADER + "a,0.5,1\nb,0.5,2", {}, "line 3: .*Set `event`"),
    "an event that is not there": (HEADER + "a,0.5,A\nb,0.5,A", {"event": "C"}, "line 2: .*Set `event`"),
    "amounts": (HEADER + "".join(f"a,0.5,{n}\n" for n in range(9)), {}, "line 4: .*make a column of 1 and 0"),
    "a drawn game": (PLAIN + "d,0.5,.5", {}, "line 5: the outcome '.5' .*`leave_out='.5'`"),
    "blank for stayed": (HEADER + "a,0.5,1\nb,0.5,", {}, "line 3: .*`non_event=''`"),
    "cp1252 as UTF-8": (
        PLAIN.encode("cp1252"),
        {"encoding": "utf-8"},
        "line 4: this is not utf-8 text. Set `encoding`",
    ),
    "UTF-16 as UTF-8": (PLAIN.encode("utf-16"), {"encoding": "utf-8"}, "`encoding`"),
    "UTF-16 with no mark": (PLAIN.replace("ë", "e").encode("utf-16-le"), {}, "`encoding`"),
    "lines are an editor's": ('Title\nscore,left,note\n0.5,1,"two\nlines"\n\nx,0,\n', {}, "line 6: the score 'x'"),
    "thousands": ('score,left,w\n0.5,1,"1,234"\n0.5,0,2', {"weight_column": "w"}, "line 2: .*thousands.*`decimal='.'`"),
    "thousands abroad": ("score;left;w\n0,5;1;2\n0,5;0;1.234", {"weight_column": "w"}, "line 3: .*thousands"),
    "a negative weight": ("score,left,w\n0.5,1,1\n0.5,0,-1", {"weight_column": "w"}, "line 3: the weight is"),
    "no weight at all": ("score,left,w\n0.5,1,0\n0.5,0,0", {"weight_column": "w"}, "weight 0"),
    "a blank cluster": ("score,left,c\n0.5,1,a\n0.5,0,", {"cluster_column": "c"}, "line 3: the cluster is blank"),
    "one cluster": ("score,left,c\n0.5,1,a\n0.5,0,a", {"cluster_column": "c"}, "one cluster.*`cluster_column`"),
}


@pytest.mark.parametrize(("content", "settings", "message"), REFUSED.values(), ids=REFUSED)
def test_an_ambiguous_file_is_refused_with_its_cause(read, content, settings, message):
    with pytest.raises(ValueError, match=message):
        read(content, **settings)


def test_rows_that_are_left_out_are_counted(read):
    table = read(PLAIN + "d,0.5,0.50\ne,0.5,.5\nf,NA,1\n", leave_out="0.5", skip_unscored=True)
    assert_plain(table)
    assert (table.total, table.left_out, table.unscored) == (6, 2, 1)


@pytest.mark.parametrize(
    "words", [["F", "VF", "M", "L"], ["1", "0", "2", "3"], ["stage II", "stage I", "stage III", "stage IV"]]
)
def test_an_event_among_several_outcomes_stands_against_the_rest(read, words):
    table = read(outcomes(*words * 5, ""), event=words[0])
    np.testing.assert_array_equal(table.rows.outcomes, [1, 0, 0, 0] * 5 + [np.nan])
    assert "one outcome against the rest" in table.said


SCORES = np.random.default_rng(0).uniform(0.05, 0.95, 300).round(4)
MEAN = SCORES.mean()
NAMED = "name,score\n" + "".join(f"{'ABC'[i % 3]}nn,{score}\n" for i, score in enumerate(SCORES))
NUMBERED = "id,town,score\n" + "".join(f"{i},York,{score}\n" for i, score in enumerate(SCORES))


@pytest.mark.parametrize(
    ("content", "foot"),
    [
        (NAMED, f"Average score,{MEAN}"),
        (NAMED, f"Moyenne,{MEAN:.2f}"),
        (NAMED, f"平均,{MEAN:.6f}"),
        (NAMED, f"Total (300),{SCORES.sum():.2f}"),
        (NAMED, f"\nKeskiarvo,{MEAN:.5f}\nMin,{SCORES.min()}\nMax,{SCORES.max()}"),
        (NUMBERED, f"Ortalama,,{MEAN:.0%}"),
        (NUMBERED, f",,{MEAN:.2f}"),
        (NUMBERED, "Total (300),,"),
        (NUMBERED, "Rows,,300"),
        (NUMBERED, f"Highest,,{SCORES.max()}"),
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("read", [1000], indirect=True)
def test_rows_that_sum_up_the_others_do_not_count_whatever_they_are_called(read, content, foot):
    table = read(content + foot, outcome_column=None)
    assert table.rows.scores.tolist() == SCORES.tolist()
    assert "summed up the rows above" in table.said


@pytest.mark.parametrize(
    "content", [NUMBERED + "Weighted,,0.3", NAMED + "Average (weighted),0.3"], ids=["odd", "named"]
)
def test_a_last_row_that_is_no_summary_and_no_likely_case_is_refused(read, content):
    with pytest.raises(ValueError, match=r"line 302: .*Delete it if it is a total"):
        read(content, outcome_column=None)


@pytest.mark.parametrize(
    ("content", "foot"),
    [
        (NAMED, f"Min,0.3\nTotal,{MEAN:.2f}\nMax,{SCORES.max()}"),
        (NAMED, f"Total,{MEAN:.2f}"),
        (NUMBERED, f"300,,{SCORES.min()}"),
        (NUMBERED, "A300,York,0.3"),
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("read", [1000], indirect=True)
def test_last_customers_are_kept_whatever_they_are_called(read, content, foot):
    table = read(content + foot, outcome_column=None)
    assert (table.total, table.said) == (301 + foot.count("\n"), "")


def test_spellings_of_one_segment_are_one_level_under_the_commonest(read):
    words = ["EAST", "East", "East ", "Ｅast.", "é", " e\u0301", "", "1", "01", "1.0"]
    table = read("score,s\n" + "".join(f"0.5,{word}\n" for word in words), outcome_column=None, segment_column="S")
    assert list(table.rows.segments["S"].column()) == ["East"] * 4 + ["é", "é", "", "1", "01", "1"]
    assert table.said.startswith("Line 2: in the column 'S', spellings")


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        ("0,5;1;1,234\n0,5;0;2\n0,5;;", {}, [1.234, 2, 1]),
        ("0,5;1;1.234\n0,5;0;2.000,5", {}, [1234, 2000.5]),
        ("0,5;1;1\u202f234,5\n0,5;0;2 €", {}, [1234.5, 2]),
        ("0.5;1;1,234\n0.5;0;$2,000.50", {}, [1234, 2000.5]),
        ("0.5;1;1,234\n0.5;0;2", {"decimal": "."}, [1234, 2]),
    ],
)
def test_amounts_take_the_scores_decimal_mark_and_waiting_rows_need_no_weight(read, rows, settings, expected):
    assert read(f"score;left;w\n{rows}", weight_column="w", **settings).rows.weights.tolist() == expected


def test_equal_ids_get_one_number_and_each_blank_its_own(read):
    rows = read(HEADER + "7,0.5,1\n,0.5,0\nx,NA,0\n07,0.5,\n 7,0.5,\n,0.5,", id_column="id", skip_unscored=True).rows
    assert (rows.ids.tolist(), rows.places.tolist(), rows.lines.tolist()) == (
        [1, 2, 0, 1, 3],
        [0, 1, 3, 4, 5],
        [2, 3, 5, 6, 7],
    )


DAYS = ["2024-12-31", "2025-01-02", "2025-02-01"]
PERIODS = [
    (["2025-01-02", "2024-12-31 23:00+05:00", "2025-02-01T08:00:00Z"], {}, DAYS),
    (["02/01/2025", "31/12/2024", "01/02/2025"], {}, DAYS),
    (["1/2/25", "12/31/24", "2/1/25"], {}, DAYS),
    (["02.01.2025", "31.12.2024", "01.02.2025"], {}, DAYS),
    (["2025/01/02", "2024/12/31", "2025/02/01"], {}, DAYS),
    (["2 Jan 2025", "31 Dec 2024", "1 Feb 2025"], {}, DAYS),
    (["1/1/2025", "1/12/2024", "1/2/2025"], {"date_format": "%d/%m/%Y"}, ["2024-12", "2025-01", "2025-02"]),
    (["May 2025", "Dec 2024", "Jun 2025"], {}, ["2024-12", "2025-05", "2025-06"]),
    (["March", "January", "April"], {}, ["January", "March", "April"]),
    (["Q1 2025", "2024-Q4", "2025q2"], {}, ["2024 Q4", "2025 Q1", "2025 Q2"]),
    (["45659", "45657", "45689"], {}, DAYS),
    (["Jan-25", "Dec-24", "Feb-25"], {}, ["2024-12", "2025-01", "2025-02"]),
    (["01.2025", "12.2024", "02.2025"], {}, ["2024-12", "2025-01", "2025-02"]),
    (["2-Jan-25", "31-Dec-24", "1-Feb-25"], {}, DAYS),
    (["Jan 2, 2025 9:00 PM", "December 31, 2024", "Feb. 1, 2025"], {}, DAYS),
    (["2025-W01", "2024-W52", "2025-W05"], {}, ["2024 W52", "2025 W1", "2025 W5"]),
    (["10", "9", "11.0"], {}, ["9", "10", "11"]),
]


def dated(words):
    return "score;left;when\n" + "".join(f"0.5;0;{word}\n" for word in words)


@pytest.mark.parametrize(("words", "settings", "names"), PERIODS)
def test_periods_are_put_in_order_of_time(read, words, settings, names):
    periods = read(dated(words) + "0.5;;\n", period_column="when", **settings).rows.periods
    assert (list(periods.names), periods.codes.tolist()) == (names, [1, 0, 2, -1])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["01/01/2025", "01/02/2025"], "line 3: .*day or the month first. Set `date_format='%d/%m/%Y'` or"),
        (["2025-01", "spring"], "line 3: the period 'spring' cannot be put in order"),
        (["Oct", "Nov", "Dec", "Jan", "Feb", "Mar"], "line 4: the period 'Dec' has no year"),
        (["Jan", "Feb", "Mar", "Oct", "Nov", "Dec"], "has no year"),
        (["Q3", "Q4", "Q1", "Q2"], "has no year"),
        (["W51", "W52", "W1"], "has no year"),
        (["Jan 24", "Feb 24", "Jan 25"], "line 2: .*cannot be put in order"),
        (["Mon 01/02/2025", "Tue 02/02/2025"], "day or the month first"),
        (["25-01-30", "25-01-31", "25-02-01"], "day or the year first"),
        ([11, 12, 1, 2], "has no year"),
        ([*range(7, 13), *range(1, 7)], "has no year"),
        (["13/01/2025", "01/14/2025"], "line 3: .*another order"),
        (["Jan 2025", "Feb"], "line 3: .*cannot be put in order"),
        (["2025-01", ""], "line 3: the period is blank"),
    ],
)
def test_periods_with_no_clear_order_are_refused(read, words, message):
    with pytest.raises(ValueError, match=message):
        read(dated(words), period_column="when")


FRAME = pd.DataFrame(
    {
        "id": pd.array([7, None, 2**62 + 1], "Int64"),
        "Score": [0.1234, 0.5, 0.87],
        "left": [True, False, None],
        "when": pd.to_datetime(DAYS),
    }
)


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["score", "is the risk"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="May", index=False, startrow=2)
    return path


def test_parquet_workbooks_and_tables_in_memory_give_the_same_rows(tmp_path):
    FRAME.to_parquet(tmp_path / "in.parquet")
    in_polars = pl.DataFrame({"score": [0.1234, 0.5, 0.87], "left": [1, 0, None]})
    in_polars = in_polars.with_columns(when=pl.Series(list(map(datetime.date.fromisoformat, DAYS))))
    before = FRAME.copy()
    for table in (tmp_path / "in.parquet", workbook(tmp_path / "in.XLSX"), FRAME, in_polars, FRAME.to_dict("list")):
        found = read_table(table, period_column="when")
        assert_plain(found)
        assert (list(found.rows.periods.names), found.said) == (DAYS, "")
    pd.testing.assert_frame_equal(FRAME, before)


def test_long_ids_beside_a_blank_stay_whole(tmp_path):
    columns = {"id": [9007199254740993, 9007199254740995, None], "score": [0.2, 0.4, 0.9]}
    pl.DataFrame(columns).write_parquet(tmp_path / "in.parquet")
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, pl.DataFrame(columns).to_dicts())))
    for table in (columns, pl.DataFrame(columns), tmp_path / "in.parquet", tmp_path / "in.jsonl"):
        found = read_table(table, outcome_column=None, id_column="id")
        assert list(map(str, found.source.rows_at(found.rows.lines[[1, 2, 0]]).id[::2])) == [
            "9007199254740995",
            "9007199254740993",
        ]
        assert found.rows.ids.tolist() == [0, 1, 2]


def test_a_float32_score_on_the_threshold_is_a_tie(tmp_path):
    table = pd.DataFrame({"score": np.float32([0.2, 0.3])})
    table.to_parquet(tmp_path / "in.parquet")
    for each in (table, tmp_path / "in.parquet"):
        assert lab.run(each, lab.Settings(score_column="score", cost=10, value=50)).mailing_list.row.tolist() == [2]


def test_pandas_own_types_are_read_as_they_print():
    months = pd.period_range("2024-12", periods=3, freq="M")
    table = FRAME.assign(when=months, band=pd.cut([1, 5, 6], [0, 2, 9]), odd=[1, "a", None])
    rows = read_table(table, period_column="when", segment_column=["band", "odd"]).rows
    assert rows.periods.names == ("2024-12", "2025-01", "2025-02")
    assert [each.names for each in rows.segments.values()] == [("(0, 2]", "(2, 9]"), ("1", "a", "")]


def test_series_in_different_orders_are_not_paired_by_position():
    with pytest.raises(ValueError, match="'score' and 'left' are Series with different indexes"):
        read_table({"score": pd.Series([0.1, 0.9]), "left": pd.Series([1, 0], [1, 0])})


def test_a_workbook_is_refused_by_its_sheets_and_its_own_row_numbers(tmp_path):
    path = workbook(tmp_path / "in.xlsx")
    with pytest.raises(ValueError, match="set `sheet` to one of 'Cover', 'May'"):
        read_table(path, sheet="Cover", score_column="id")
    with pytest.raises(ValueError, match="has no sheet 'June'"):
        read_table(path, sheet="June")
    with pytest.raises(ValueError, match=r"in\.xlsx, row 4: the outcome '7'"):
        read_table(path, outcome_column="id")
    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book["May"]).title = "June"
    book.save(path)
    with pytest.raises(ValueError, match=r"the sheets 'May', 'June' each hold scores\. Set `sheet`"):
        read_table(path)
    assert_plain(read_table(path, sheet="June"))


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(ValueError, match=f"{name} cannot be read as"):
        read(PLAIN, name)


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    path = workbook(tmp_path / "in.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ImportError, match="pip install openpyxl"):
        read_table(path)


@pytest.mark.parametrize("what", ["bytes", "rows", "columns", "different values"])
def test_a_file_past_a_limit_is_refused(read, what, monkeypatch):
    monkeypatch.setitem(limits.MOST, what, 2)
    with pytest.raises(ValueError, match=f"over 2 {what}, which is the limit"):
        read(PLAIN)


def test_an_open_quotation_mark_is_refused_at_the_limit_and_not_at_the_end(read, monkeypatch):
    monkeypatch.setitem(limits.MOST, "characters in one row", 50)
    with pytest.raises(ValueError, match=r"over 50 characters in one row.*from line 5 on"):
        read(PLAIN + '"' + "a,0.5,1\n" * 500)


def test_a_file_that_changes_between_two_readings_is_refused(read):
    source = read(PLAIN).source
    source.path.write_text(PLAIN + "d,0.5,1\n", "utf-8")
    with pytest.raises(ValueError, match="changed while it was being read"):
        source.rows_at([2])


def test_what_is_not_a_table_is_named():
    with pytest.raises(FileNotFoundError, match="There is no file at"):
        read_table(Path("absent.csv"))
    with pytest.raises(TypeError, match="table must be the path"):
        read_table([0.1, 0.2])


@pytest.mark.parametrize("separator", ",;\t|")
def test_whatever_the_csv_module_writes_is_read_back_exactly(separator, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 50)
    rng = np.random.default_rng(0)
    pieces = ["0", "NA", "1e5", '"', ",", ";", "|", "=", "\\", "é", "顧", "a b", "\n", "\r\n"]
    ids = ["".join(rng.choice(pieces, rng.integers(1, 4))) for _ in range(300)]
    scores = (rng.random(len(ids)) ** 20).tolist()
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "score"), *zip(ids, scores, strict=True)])
    table = read_table(tmp_path / "in.csv", outcome_column=None)
    assert table.rows.scores.tolist() == scores
    some = rng.permutation(300)[:200]
    assert table.source.rows_at(table.rows.lines[some]).id.tolist() == [ids[i] for i in some]
    assert table.rows.lines[-1] == 301 + "".join(ids[:-1]).count("\n")
