"""The commands, and the files that they write."""

import codecs
import json
import math
import os
import re
import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import fields
from functools import partial
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import propriety as pr
from propriety.lab import command as command_line
from propriety.lab.flags import flag
from propriety.lab.reading import limits
from tests.lab.samples import cells, run, shop

FILE = "id,name,score\n007,Zoë,0.9\n008,Bo,0.1\n009,Cy,0.8\n"
REPORT = "report in.csv --score score --out out"
# Odds are multiplied by 6/94, so 0.9 becomes 0.054/0.148 and 0.8 becomes 0.048/0.236.
LISTING = f"{REPORT} --id id --trained-rate 0.5 --true-rate 0.06 --cost 10 --value 200 --save-rate 0.5"
APPLY = "apply map.json in.csv --score score --out new.csv"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(FILE, "utf-8")
    Path("map.json").write_text(pr.shift_prior(trained=0.5, deployed=0.2).to_json())  # divides the odds by 4

    def command(line):
        try:
            status = command_line.main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=" ".join(out.split()), err=err)

    return command


def contents(folder="."):
    return {path: path.read_bytes() if path.is_file() else None for path in Path(folder).rglob("*")}


def test_the_list_has_the_files_columns_and_the_dollars_worked_by_hand(command):
    done = command(LISTING)
    assert (done.status, done.err) == (0, "")
    assert cells("out/mailing-list.csv") == [
        ["id", "name", "score", "probability", "expected_gain"],
        ["007", "Zoë", "0.9", "0.364865", "26.49"],
        ["009", "Cy", "0.8", "0.203390", "10.34"],
    ]
    assert "should gain about 36.83" in done.out
    assert sorted(os.listdir("out")) == ["mailing-list.csv", "map.json", "report.html", "report.json"]
    assert pr.Recalibration.from_json(Path("out/map.json").read_text())(0.9) == pytest.approx(0.054 / 0.148)


@pytest.mark.parametrize(
    ("encoding", "flags", "start"),
    [
        ("utf-8-sig", "", codecs.BOM_UTF8),
        ("cp1252", "", b"id"),
        ("utf-16", "", b"\xff"),
        ("mac-roman", "--encoding mac-roman", b"id"),
    ],
)
def test_what_is_written_opens_as_the_file_did(command, encoding, flags, start):
    Path("in.csv").write_text(FILE.replace(",", ";").replace(".", ","), encoding)
    assert command(f"{LISTING} {flags}").status == command(f"{APPLY} {flags}").status == 0
    assert Path("out/mailing-list.csv").read_bytes().startswith(start)
    assert cells("out/mailing-list.csv", encoding, delimiter=";")[1] == ["007", "Zoë", "0,9", "0,364865", "26,49"]
    assert cells("new.csv", encoding, delimiter=";")[3][3].startswith("0,5")
    assert cells("new.csv", encoding, delimiter=";")[0][0] == "id"


def test_apply_adds_one_column_to_every_row(command, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 40)
    rows = [[f"{i:03}", "-5", "a\nb", ["0.8", "50e-2", "NA"][i % 3]] for i in range(60)]
    Path("in.csv").write_text("May\nid,n,note,Score\n" + "".join('{},{},"{}",{}\n\n'.format(*row) for row in rows))
    done = command(f"{APPLY} --skip-unscored")
    header, *written = cells("new.csv")
    assert (header, [row[:4] for row in written]) == (["id", "n", "note", "Score", "probability"], rows)
    assert [row[4] and round(float(row[4]), 12) for row in written] == [0.5, 0.2, ""] * 20
    assert "missing: 20 rows" in done.err


def test_our_column_never_hides_one_of_the_files(command):
    Path("in.csv").write_text("Probability\n0.8\n")
    assert "the new one is probability_2" in command(APPLY.replace("score score", "score probability")).err
    assert cells("new.csv")[0] == ["Probability", "probability_2"]


def by_plan(levels):
    wishes = [pr.Means("plan", list(zip(levels, [0.2, 0.8], strict=True)))]
    Path("map.json").write_text(pr.constrain([0.5, 0.5], wishes, segments={"plan": levels}).to_json())


@pytest.mark.parametrize(
    ("levels", "texts"),
    [
        ([1, 2], ["1", "2.0"]),
        (["1", "01"], ["1", "01"]),
        ([False, True], ["FALSE", "true"]),
        (["a", "b"], [" a", "B"]),
        (["a", "A"], ["a", "A"]),
    ],
)
def test_a_maps_levels_are_matched_to_the_files_text(command, levels, texts):
    by_plan(levels)
    Path("in.csv").write_text("Plan,score\n" + "".join(f"{text},0.5\n" for text in texts))
    assert command(APPLY).status == 0
    assert [float(row[2]) for row in cells("new.csv")[1:]] == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize(
    ("levels", "content", "message"),
    [
        ([1, "1"], "plan,score\n1,0.5", "line 2: '1' in the column 'plan' could be the level"),
        ([1, 2], "plan,score\n1,0.5\n01,0.5", "line 3: both '01' and '1'"),
        (["a", "b"], "plan,score\na,0.5\nc,0.5", "line 3: .*'c', which the map never saw.*--unseen ignore"),
        (["a", "b"], "score\n0.5", "no column 'plan'"),
    ],
)
def test_a_level_that_cannot_be_matched_is_refused(command, levels, content, message):
    by_plan(levels)
    Path("in.csv").write_text(content)
    assert re.search(message, command(APPLY).err)
    assert not Path("new.csv").exists()


def test_an_unseen_level_can_be_let_through_with_a_caution(command):
    by_plan(["a", "b"])
    Path("in.csv").write_text("plan,score\na,0.5\nc,0.5")
    assert "Line 3: the column 'plan' has a group which the map never" in command(f"{APPLY} --unseen ignore").err
    assert [float(row[2]) for row in cells("new.csv")[1:]] == pytest.approx([0.2, 0.5])


@pytest.mark.parametrize(
    ("content", "line", "status", "message"),
    [
        ("score\n87\n3\n5", REPORT, 1, "in.csv, line 2: .*set --percent\\. "),
        ("score,y\n0.5,1\n0.5,0\n0.5,.5", f"{REPORT} --outcome y", 1, "line 4: .*--leave-out .5"),
        ("score,y\n0.5,1\n0.5,", f"{REPORT} --outcome y", 1, 'line 3: .*--non-event ""'),
        (FILE, f"{REPORT} --know target-rate", 1, '--know "target rate" needs --true-rate'),
        (FILE, f"{REPORT} --cost 1 --value 1,500", 2, "--value: must be an amount"),
        (FILE, f"{REPORT} --cost 1 --value 5 --save-rate 30", 1, "--save-rate must be a share"),
        (FILE, f"{REPORT} --know beliefs --beliefs clash.json", 1, "cannot both hold"),
        (FILE, "report absent.csv --score score --out out", 1, "There is no file at"),
        (FILE, "report in.csv --score score --out in.csv", 1, "is a file"),
        (FILE, "report in.csv --out out", 2, "required: --score"),
        (FILE, "", 2, "required: COMMAND"),
        (FILE, "apply in.csv map.json --score score --out new.csv", 1, "in.csv.*not valid JSON"),
        (FILE, APPLY.replace("new.csv", "in.csv --overwrite"), 1, "would overwrite the input"),
        (FILE, APPLY.replace("new.csv", "new/../map.json --overwrite"), 1, "would overwrite the input"),
        (FILE, APPLY.replace("new.csv", "new.xlsx"), 1, "ends in .csv"),
        (FILE, f"{REPORT} --out again", 2, "--out is given twice"),
        (FILE, f"{LISTING} --cost=10", 2, "--cost is given twice"),
        (FILE, f"{APPLY} --score id", 1, "A map belongs to one model"),
        (FILE, f"{REPORT} --class cat", 2, "must be NAME=COLUMN"),
        (FILE, f"{LISTING} --cost-column score2", 1, "--cost-column cannot be combined with --cost"),
        (FILE, "report in.csv --class a=x --class b=y --class a=z --out out", 1, "each with its own name"),
        (FILE, f"{REPORT} --id id --segment id", 1, "would put ids on the page"),
        (FILE, "export map.json --score score --sql postgress", 1, "error: --sql must name"),
        (
            "score\n0.1\n0.2",
            f"{REPORT} --know calibrated-model --trained-rate 0.5",
            1,
            "Drop --know, and set --true-rate",
        ),
        ("a,b\n0.2,0.8", "report in.csv --class a=a --class b=b --beliefs clash.json --out out", 1, "Set --event to"),
        ("a,b\n-2,8\n1,2", "report in.csv --class a=a --class b=b --out out", 1, "set --logits.*check --class"),
        (FILE, "apply map.json in.csv --class a=x --class b=y --class c=z --out new.csv", 1, "a map for 2 outcomes"),
    ],
)
def test_an_error_is_one_line_with_the_flag_and_changes_nothing(command, content, line, status, message):
    Path("in.csv").write_text(content, "utf-8")
    Path("clash.json").write_text('[{"name": "Mean", "value": 0.01}, {"name": "KeepAbove", "level": 0.5}]')
    before, done = contents(), command(line)
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert re.search(message, done.err)
    assert "`" not in done.err
    assert contents() == before


@pytest.mark.parametrize("line", [LISTING, APPLY])
def test_earlier_results_are_replaced_only_on_request(command, line):
    command(line)
    Path("in.csv").write_text("id,score\na,0.95")
    before = contents()
    assert "--overwrite" in command(line).err
    assert contents() == before
    assert command(f"{line} --overwrite").status == 0
    assert contents().keys() == before.keys()
    assert contents() != before


def test_overwriting_leaves_no_stale_result_and_touches_nothing_else(command):
    command(LISTING)
    Path("out/notes.txt").write_text("mine")
    saved = Path("out/map.json").read_bytes()
    assert command(f"{REPORT} --saved-map out/map.json --overwrite").status == 0
    assert sorted(os.listdir("out")) == ["map.json", "notes.txt", "report.html", "report.json"]
    assert Path("out/map.json").read_bytes() == saved
    assert command(f"{REPORT} --overwrite").status == 0
    assert sorted(os.listdir("out")) == ["notes.txt", "report.html", "report.json"]


@pytest.mark.parametrize("name", ["mailing-list.csv", "map.json", "report.json", "report.html"])
def test_the_input_is_never_overwritten(command, name):
    Path("out").mkdir()
    Path("out", name).hardlink_to("in.csv")
    before = contents()
    assert "overwrite the input" in command(f"{LISTING} --overwrite").err
    assert contents() == before


@pytest.mark.parametrize("failure", [PermissionError(13, "Permission denied"), KeyboardInterrupt()])
@pytest.mark.parametrize(("step", "call"), [("fsync", 3), *(("replace", call) for call in range(8))])
def test_a_failure_at_any_step_of_writing_leaves_the_earlier_results(command, monkeypatch, step, call, failure):
    command(LISTING)
    before, calls, real = contents(), iter(range(99)), getattr(os, step)

    def failing(*arguments):
        if next(calls) == call:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(os, step, failing)
    assert command(f"{LISTING.replace('0.06', '0.1')} --overwrite").status in (1, 130)
    assert contents() == before


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data


def test_the_users_text_stays_text(command):
    names = ["<script>x</script>", "=A1", "$x^$", "\x1b[31m", "-1+1", "@a", "-1.5"]
    table = shop(1400, 1300).assign(**{"=<i>": names * 200})
    table.to_csv("<u>$name.csv", index=False)
    done = command("report '<u>$name.csv' --score score --outcome left --segment '=<i>' --cost 0 --value 1 --out out")
    page = Page(Path("out/report.html"))
    assert page.tags.isdisjoint({"script", "i", "u"})
    assert all(text in page.words for text in ["<script>x</script>", "$x^$", "=<i>", "<u>$name.csv"])
    assert "\x1b" not in page.words + done.out
    command("apply out/map.json '<u>$name.csv' --score score --out new.csv")
    for path in ("out/mailing-list.csv", "new.csv"):
        assert {row[6] for row in cells(path)} == {"'=<i>", "'=A1", "'-1+1", "'@a", *names[0:4:2], names[3], "-1.5"}
    assert "now has an apostrophe" in done.out


def test_the_command_writes_the_numbers_of_run_whatever_the_format(command):
    customers = shop(1500, 1200)[["score", "left"]].round(6)
    expected = run(customers).numbers
    for name, write in [
        ("a.csv", customers.to_csv),
        ("a.parquet", customers.to_parquet),
        ("a.xlsx", customers.to_excel),
    ]:
        write(name, index=False)
        command(f"report {name} --score score --outcome left --out out --overwrite")
        assert (
            json.loads(Path("out/report.json").read_text()) == {"format": "propriety.report", "version": 1} | expected
        )


def test_a_long_run_shows_its_progress(command, monkeypatch):
    monkeypatch.setattr(command_line, "_QUIET_SECONDS", 0)
    assert re.search("Reading in.csv: 3 rows.*Drawing and writing", command(LISTING).err)


def test_the_help_and_the_docs_have_every_flag_and_the_examples_run(command):
    docs = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    words = command("report --help").out
    for each in fields(pr.lab.Settings):
        assert f"{flag(each.name)} " in words
        assert re.search(f"`{flag(each.name)}[ `]", docs)
    table = shop(900, 800).rename(columns={"score": "risk"}).assign(region="N", month=lambda t: t.index // 100)
    for name in ("customers.csv", "june.csv"):
        table.to_csv(name, index_label="id")
    examples = re.findall(r"  propriety (.*)", command_line._REPORT_EXAMPLES + command_line._APPLY_EXAMPLES)
    assert [command(f"{line} --overwrite").status for line in examples] == [0] * 4
    assert command(command_line._EXPORT_EXAMPLES.partition("propriety")[2]).status == 0


def test_the_exported_query_gives_what_apply_does(command):
    expression = command("export map.json --score 'my risk' --sql sqlite").out
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute(f'SELECT {expression} FROM (SELECT 0.8 AS "my risk")').fetchone() == pytest.approx(
            [0.5]
        )


def test_apply_with_an_offer_adds_the_gain_and_the_choice(command):
    # The map turns 0.8 into 0.5 and 0.5 into 0.2. Ann's second row pays too, but she gets one offer.
    Path("in.csv").write_text(
        "id,score,worth\nAnn,0.8,$100\nBo,0.5,$40\nAnn,0.5,$100\nCy,0.5,$200\nDi,0.8,$30\nEd,,$9\n"
    )
    assert command(f"{APPLY} --id id --cost 10 --value-column worth --budget 25 --skip-unscored").status == 0
    new = pd.read_csv("new.csv")
    assert list(new)[3:] == ["probability", "expected_gain", "chosen"]
    assert new.expected_gain.tolist() == pytest.approx([40, -2, 10, 30, 5, float("nan")], nan_ok=True)
    assert new.chosen.tolist() == [1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("names", [["cat", "dog", "<=owl"], [2, 0, 1]])
@pytest.mark.parametrize(("row", "more"), [("0.25,0.5,0.25", ""), (f"3,{3 + math.log(2)},3", "--logits")])
def test_apply_matches_classes_to_the_maps_by_name(command, names, row, more):
    # The weights are 2, 1/2 and 1/2, so 1/2, 1/4 and 1/4 become 4/5, 1/10 and 1/10.
    shift = pr.shift_prior(trained=pd.Series(1 / 3, names), deployed=pd.Series([2 / 3, 1 / 6, 1 / 6], names))
    Path("map.json").write_text(shift.to_json())
    Path("in.csv").write_text(f"b,a,c\n{row}\n")
    flags = "--class '{1}=b' --class '{0}=a' --class '{2}=c'".format(*names)
    assert command(f"apply map.json in.csv {flags} {more} --out new.parquet").err == ""
    new = pd.read_parquet("new.parquet").iloc[0]
    assert [new[f"probability_{name}"] for name in names] == pytest.approx([0.8, 0.1, 0.1])
    assert "Give --class those names" in command(f"apply map.json in.csv {flags} --out x.csv".replace("=c", "x=c")).err


def test_a_map_that_was_learnt_by_segment_is_applied_exported_and_used_again(command):
    customers = shop(3000).assign(plan=["a", "b"] * 1500)
    customers.assign(
        left=customers.left.where(customers.plan == "a", customers.left * (customers.index % 3 == 0))
    ).to_csv("in.csv")
    assert command(f"{REPORT} --outcome left --segment plan --by-segment").status == 0
    assert command(APPLY.replace("map.json", "out/map.json")).err == ""
    new = pd.read_csv("new.csv")
    means = new.groupby("plan")[["left", "probability"]].mean()
    assert means.probability.tolist() == pytest.approx(means.left.tolist(), abs=0.005)
    query = f"SELECT {command('export out/map.json --score score --sql sqlite').out} FROM customers"
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("customers", database)
        assert [value for (value,) in database.execute(query)] == pytest.approx(new.probability.tolist())
    assert run(customers[["score", "plan"]], saved_map="out/map.json").numbers["repair"]["by_segment"] == ["plan"]


@pytest.mark.parametrize(
    "line", [APPLY.replace("map.json", "out/map.json"), "export out/map.json --score a --sql sqlite"]
)
def test_a_map_for_two_classes_is_not_given_one_column_that_may_be_the_wrong_one(command, line):
    shop(2000).eval("rest = 1 - score").to_csv("in.csv")
    assert command("report in.csv --class 1=score --class 0=rest --outcome left --out out").status == 0
    assert "is a map for the classes '1', '0'" in command(line).err
    assert command("apply out/map.json in.csv --class 0=rest --class 1=score --out new.csv").status == 0
    new = pd.read_csv("new.csv")
    assert new.probability_1.mean() == pytest.approx(new.left.mean(), abs=0.001)


def test_each_belief_in_the_docs_is_honoured(command):
    table = pd.DataFrame(
        {"score": [i / 200 for i in range(1, 200)] + [0.5], "region": ["North", "East", "West", "West"] * 50}
    )
    table.assign(cat=table.score / 2, dog=table.score / 2, bird=1 - table.score).to_csv("in.csv")
    holds = {
        "Mean": lambda p: p[table.region != "West"].mean() == pytest.approx(0.07),
        "MeanBetween": lambda p: p.mean() == pytest.approx(0.07),
        "Means": lambda p: p.groupby(table.region).mean()[["North", "East"]].tolist() == pytest.approx([0.1, 0.06]),
        "Bounds": lambda p: p.max() == 0.9,
        "KeepAbove": lambda p: p[table.score >= 0.9].min() >= 0.9,
        "KeepBelow": lambda p: p[table.score <= 0.1].max() <= 0.1,
        "AtLeast": lambda p: (p >= 0.5).mean() >= 0.05,
        "AtMost": lambda p: (p > 0.5).mean() <= 0.1,
        "Pin": lambda p: p[table.score == 0.5].tolist() == pytest.approx([0.2, 0.2]),
        "ClassMeans": lambda p: p.mean().tolist() == pytest.approx([0.2, 0.5, 0.3]),
    }
    for line in re.findall(r'^\{"name".*', (Path(__file__).parents[2] / "docs/report.md").read_text("utf-8"), re.M):
        Path("beliefs.json").write_text(f"[{line}]")
        scores = "--class bird=bird --class cat=cat --class dog=dog" if "ClassMeans" in line else "--score score"
        assert command(f"report in.csv {scores} --beliefs beliefs.json --out out --overwrite").err == ""
        assert command(f"apply out/map.json in.csv {scores} --out new.csv --overwrite").err == ""
        assert holds.pop(json.loads(line)["name"])(pd.read_csv("new.csv").filter(like="probability").squeeze()), line
    assert not holds


def test_a_reader_that_stops_early_causes_no_traceback(command):
    with subprocess.Popen([sys.executable, "-m", "propriety", *APPLY.split()], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert len(cells("new.csv")) == 4


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("start", [["-m", "propriety"], ["propriety"]])
def test_ctrl_c_while_numpy_is_loading_causes_no_traceback(start, tmp_path):
    (tmp_path / "numpy.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    (tmp_path / "propriety").write_text("from propriety.__main__ import main")
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    done = subprocess.run(
        [sys.executable, *start, "-h"], cwd=tmp_path, capture_output=True, preexec_fn=as_in_a_terminal
    )
    assert (done.returncode, done.stderr) == (130, b"propriety: stopped.\n")
