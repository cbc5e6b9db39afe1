"""The command line: ``propriety report``, ``apply``, ``export`` and ``monitor``."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

import propriety as pr
from propriety import _launch
from propriety._evaluation.monitoring.monitor import TOLERANCE
from propriety.lab.apply import apply
from propriety.lab.cautions import collected
from propriety.lab.flags import as_flags, flag
from propriety.lab.monitoring import monitor
from propriety.lab.reading import Progress, load_map
from propriety.lab.report import PAGE, check_folder
from propriety.lab.run import run
from propriety.lab.settings import Kind, Settings
from propriety.lab.words import counted

_REPORT = """\
Check a model's probabilities, repair them, and test the repair on rows that
it never saw. Writes report.html and report.json, map.json if a repair was
made, and mailing-list.csv if you give an offer."""
_REPORT_EXAMPLES = """\
examples:
  Can these probabilities be taken at face value?
    propriety report customers.csv --score risk --outcome left --out may
  For whom, and since when? And who should get an offer that costs 10?
    propriety report customers.csv --score risk --outcome left --id id --segment region --period month \
--cost 10 --value 150 --save-rate 0.3 --budget 5000 --out may
  No outcomes yet, but you know that 6% leave:
    propriety report customers.csv --score risk --true-rate 0.06 --out may"""
_APPLY = """\
Copy a file as CSV or Parquet, and add the probability that a saved map gives
each score. With an offer, also add the expected gain and who is chosen."""
_APPLY_EXAMPLES = """\
example:
  propriety apply may/map.json june.csv --score risk --out june-repaired.csv"""
_APPLY_SETTINGS = (
    *("score_column", "classes", "id_column", "period_column", "cost_column", "value_column", "save_rate_column"),
    *("separator", "decimal", "percent", "logits", "encoding", "skip_rows", "sheet", "skip_unscored", "event"),
    *("date_format", "unseen", "cost", "value", "save_rate", "budget", "limit"),
)
_EXPORT = "Print a saved map as one SQL expression. It is NULL for a NULL or impossible score, and for an unseen level."
_EXPORT_EXAMPLES = """\
example:
  propriety export may/map.json --score risk --sql postgres"""
_MONITOR = """\
Watch a model's whole history for drift, with an alarm that may be checked
every day. Writes monitor.html and monitor.json. After an alarm it also writes
a repair, map.json, and exits with 3."""
_MONITOR_EXAMPLES = """\
example:
  propriety monitor history.csv --score risk --outcome left --period month --segment region --out watch"""
_MONITOR_SETTINGS = (
    *("score_column", "outcome_column", "period_column", "id_column", "segment_column", "weight_column"),
    *("cluster_column", "separator", "decimal", "percent", "logits", "encoding", "skip_rows", "sheet"),
    *("skip_unscored", "event", "non_event", "unknown", "leave_out", "date_format", "title"),
)
_FILE = "CSV, JSON Lines, Parquet or Excel, with a row for each case"
_QUIET_SECONDS = 3.0

Job = Callable[[argparse.Namespace, Progress], tuple[str, int]]  # gives the words to print, and the exit status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Return its status, 1 after an error or 130 after Ctrl-C; a wrong flag exits with 2."""
    _launch.loaded()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks a letter of a user's text must not stop us
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = (parser := _parser()).parse_args(arguments)
        if not {"score", "score_column", "classes"} & set(vars(options)):
            parser.error("the following arguments are required: --score")
        with collected() as cautions, _progress() as progress:
            said, status = options.job(options, progress)
        for caution in cautions:
            _say(f"propriety: caution: {as_flags(caution.text)}\n", sys.stderr)
        _say(f"{said}\n", sys.stdout)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        _say(f"propriety: error: {_one_line(error)}\n", sys.stderr)
        return 1
    except KeyboardInterrupt:
        _say("propriety: stopped.\n", sys.stderr)
        return 130
    return status


def _report(options: argparse.Namespace, progress: Progress) -> tuple[str, int]:
    settings = _settings(options)
    check_folder(options.out, options.file, settings, overwrite=options.overwrite)  # before the long part
    report = run(options.file, settings, progress=progress)
    progress("Drawing and writing")
    wrote = report.write(options.out, overwrite=options.overwrite)
    return f"{report.verdict_for_terminal()}\n\n{wrote}\nOpen {(options.out / PAGE).as_posix()} for the evidence.", 0


def _apply(options: argparse.Namespace, progress: Progress) -> tuple[str, int]:
    settings = _settings(options)
    rows = apply(options.map, options.file, options.out, settings, overwrite=options.overwrite, progress=progress)
    return f"Wrote {counted(rows, 'row')} to {options.out.as_posix()}.", 0


def _export(options: argparse.Namespace, progress: Progress) -> tuple[str, int]:
    repair = load_map(options.map)
    try:
        return repair.to_sql(options.score, dialect=options.sql), 0
    except ValueError as error:
        raise ValueError(re.sub("^dialect", "--sql", str(error))) from None


def _monitor(options: argparse.Namespace, progress: Progress) -> tuple[str, int]:
    watching = {"since": options.since, "tolerance": TOLERANCE if options.tolerance is None else options.tolerance}
    return monitor(options.file, options.out, _settings(options), progress=progress, **watching)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="propriety", description="Check and repair a model's probabilities.", epilog=_REPORT_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"propriety {pr.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, prog="propriety")

    def command(job: Job, usage: str, summary: str, about: str, examples: str) -> argparse.ArgumentParser:
        name, _, rest = usage.partition(" ")
        added = commands.add_parser(name, usage=f"%(prog)s {rest}", help=summary, description=about, epilog=examples)
        added.set_defaults(job=job)
        if "MAP" in rest:
            added.add_argument("map", type=_path, metavar="MAP", help="a report's map.json, or any saved map")
        if "--out " in rest:
            added.add_argument("file", type=_path, metavar="FILE", help=_FILE)
            where = {"metavar": rest.split()[-1], "help": "where to write"}
            added.add_argument("--out", type=_path, action=_Once, required=True, **where)
        if "--out " in rest and job is not _monitor:  # which replaces its own results, and nothing else
            added.add_argument("--overwrite", action="store_true", help="replace earlier results")
        return added

    usage = "report FILE --score COLUMN [--outcome COLUMN] [options] --out FOLDER"
    report = command(_report, usage, "check, repair and test a file's scores", _REPORT, _REPORT_EXAMPLES)
    _add_settings(report, [each.name for each in fields(Settings)])
    usage = "apply MAP FILE --score COLUMN [options] --out FILE"
    copy = command(_apply, usage, "repair new scores with a saved map", _APPLY, _APPLY_EXAMPLES)
    _add_settings(copy, _APPLY_SETTINGS)
    usage = "export MAP --score COLUMN --sql DIALECT"
    export = command(_export, usage, "print a map as SQL", _EXPORT, _EXPORT_EXAMPLES)
    export.add_argument("--score", action=_Once, required=True, metavar="COLUMN", help="the scores' column")
    export.add_argument("--sql", action=_Once, required=True, metavar="DIALECT", help="sqlite, duckdb, postgres, ...")
    usage = "monitor FILE --score COLUMN --outcome COLUMN --period COLUMN [options] --out FOLDER"
    watch = command(_monitor, usage, "watch a history for drift", _MONITOR, _MONITOR_EXAMPLES)
    watch.add_argument("--since", action=_Once, metavar="PERIOD", help="the first period to watch")
    small = f"a factor on the odds that is too small to alarm at (default {TOLERANCE})"
    watch.add_argument("--tolerance", action=_Once, type=float, metavar="FACTOR", help=small)
    _add_settings(watch, _MONITOR_SETTINGS)
    return parser


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would stop working when a flag is added.
        super().__init__(**options, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"propriety: error: {message}. See {self.prog} --help.\n")

    def _print_message(self, message: str, file: Any = None) -> None:
        _say(message, file or sys.stderr)


class _Once(argparse.Action):
    """Store a flag's value. argparse would let a second one replace it in silence."""

    def __call__(self, parser: argparse.ArgumentParser, options: Any, value: Any, spelt: str | None = None) -> None:
        if getattr(options, self.dest, None) is not None:
            parser.error(f"{spelt} is given twice, but takes one value. Drop one of them")
        setattr(options, self.dest, value)


def _add_settings(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    wanted = [each for each in fields(Settings) if each.name in names]
    for heading, settings in groupby(wanted, lambda each: each.metadata["group"]):
        group = parser.add_argument_group(heading, argument_default=argparse.SUPPRESS)
        for each in settings:
            about, kind = each.metadata, each.metadata["kind"]
            how: dict[str, Any] = {"action": "store_true"}
            if kind.type is not bool:
                read = {"separator": _separator, "classes": _class}.get(each.name, partial(_read, kind))
                how = {"action": "append" if kind.many or kind.type is dict else _Once, "type": read}
                how["metavar"] = about["word"]
            group.add_argument(flag(each.name), dest=each.name, help=about["help"].replace("%", "%%"), **how)


def _settings(options: argparse.Namespace) -> Settings:
    chosen = {each.name: getattr(options, each.name) for each in fields(Settings) if each.name in options}
    if pairs := chosen.get("classes"):
        chosen["classes"] = dict(pairs)
        if len(pairs) < 2 or len(chosen["classes"]) < len(pairs):
            raise ValueError("Give `classes` once for each of two or more classes, each with its own name.")
    return Settings(**chosen)


def _read(kind: Kind, word: str) -> Any:
    try:
        return kind.type(word)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be {kind.must}, in digits with no comma or %, not {word!r}") from None


def _class(word: str) -> tuple[str, str]:
    if not (found := re.fullmatch("(.*?[^<>])=(.+)", word)):  # a class may be called <=50K
        raise argparse.ArgumentTypeError(f"must be NAME=COLUMN, such as cat=p_cat, not {word!r}")
    return found[1], found[2]


def _separator(word: str) -> str:
    return "\t" if word in (r"\t", "tab") else word


def _path(word: str) -> Path:
    return Path(word).expanduser()


def _one_line(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Split the file, or take a sample of its rows."
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        hint = " If a spreadsheet has the file open, close it." if isinstance(error, PermissionError) else ""
        return f"{error.strerror}{where}. No result was written.{hint}"
    return " ".join(line.strip() for line in as_flags(str(error)).splitlines())


def _say(words: str, stream: Any) -> None:
    try:
        print(words, end="", file=stream, flush=True)
    except BrokenPipeError:  # the reader has had enough, as `head` does. Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _progress() -> Iterator[Progress]:
    """After a few seconds, say what is being done: on one line of a terminal, or now and then in a log."""
    pace = {"delay": _QUIET_SECONDS, "mininterval": 0.1 if sys.stderr.isatty() else _QUIET_SECONDS, "miniters": 0}
    with tqdm(bar_format="{desc} [{elapsed}]", leave=False, **pace) as bar:

        def tell(doing: str) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update()

        yield tell
