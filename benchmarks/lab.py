"""Time ``propriety report``, from a CSV file to a report and a mailing list, at a million rows and at ten million.

Run ``python -m benchmarks.lab``, or add a checkout's path or a git revision to compare with. Each run is a new process,
so its time includes starting Python and drawing the figures. It exits with an error if a bar is missed, or if the list
is wrong.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import propriety as pr
from benchmarks.timing import print_table

ROOT = Path(__file__).parents[1]
BAR_SECONDS, BAR_GROWTH, BAR_GB = 10, 10, 4
# With no budget, everyone for whom the offer pays is written out.
FLAGS = "--score score --outcome left --id id --segment segment --cost 10 --value 50 --out out --overwrite"
THRESHOLD = 10 / 50
RUNS = 7  # at the smaller size. The least counts, since the first also compiles the code.
# A small process starts the command and reports on it, since a child of this one would inherit its peak of memory.
MEASURE = """
import os, subprocess, sys
subprocess.run([sys.executable, "-m", "propriety", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
if os.name == "posix":
    import resource
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)
"""


def write_customers(path: Path, n: int) -> np.ndarray:
    """Write the file, with outcomes for the first half. Return every row's true risk, which is 0 in that half."""
    rng = np.random.default_rng(0)
    shop, known = pr.datasets.doughnut_shop(n, rng=rng), np.arange(n) < n // 2
    left = np.array(["no", "yes", ""], object)[np.where(known, shop.left, 2)]
    segment = np.array(["app", "counter", "delivery"], object)[rng.integers(3, size=n)]
    with path.open("w", encoding="utf-8") as file:
        file.write("id,score,left,segment\n")
        file.writelines(map("{:08},{},{},{}\n".format, range(n), shop.score.tolist(), left, segment))
    return np.where(known, 0, shop.posterior)


def measure(checkout: Path, folder: Path, surplus: np.ndarray) -> tuple[float, float, float]:
    """Return how many were mailed, the seconds of CPU, and the peak of memory in GB. Windows gives the clock alone."""
    command, start = [sys.executable, "-c", MEASURE, "report", "customers.csv", *FLAGS.split()], time.perf_counter()
    used = subprocess.check_output(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(checkout / "src")}).split()
    seconds, memory = map(float, used) if used else (time.perf_counter() - start, np.nan)
    mailed = pd.read_csv(folder / "out" / "mailing-list.csv")["id"].to_numpy()
    # A learnt map may misplace customers near the threshold, which costs next to nothing.
    if surplus[mailed].sum() < 0.99 * surplus.clip(min=0).sum():
        sys.exit("Missed: the list earns under 99% of what the true risks would.")
    return len(mailed), seconds, memory


def checked_out(other: str, folder: Path) -> Path:
    """Return a checkout's path, or put a revision's source in the folder."""
    if Path(other, "src").is_dir():
        return Path(other).resolve()
    subprocess.run(["git", "archive", "-o", folder / "other.zip", other, "src"], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "other.zip", folder)
    return folder


def main() -> None:
    """Run the command at both sizes, print the table, and fail on a miss."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="?", help="a path or a revision; the bar is half its time, and its memory")
    parser.add_argument("--rows", type=int, default=1_000_000, help="the smaller size")
    options = parser.parse_args()
    table, time_bar, memory_bar, missed = [], float(BAR_SECONDS), float(BAR_GB), False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (options.rows, 10 * options.rows):
            surplus = write_customers(folder / "customers.csv", size) - THRESHOLD
            checkouts, runs = [ROOT], RUNS if size == options.rows else 1
            if options.other and size == options.rows:
                checkouts.insert(0, checked_out(options.other, folder))
            # They take turns, so that both meet the same state of the machine.
            *others, ours = np.min([[measure(each, folder, surplus) for each in checkouts] for _ in range(runs)], 0)
            for mailed, seconds, memory in others:
                table.append([options.other, f"{size:,}", f"{mailed:,.0f}", f"{seconds:.2f}", "", f"{memory:.2f}", ""])
                time_bar, memory_bar = seconds / 2, memory
            mailed, seconds, memory = ours
            figures = [f"{seconds:.2f}", f"{time_bar:.2f}", f"{memory:.2f}", f"{memory_bar:.2f}"]
            table.append(["this one", f"{size:,}", f"{mailed:,.0f}", *figures])
            missed = missed or seconds > time_bar or memory > memory_bar
            time_bar, memory_bar = BAR_GROWTH * seconds, BAR_GB
    print_table(["Version", "Rows", "Mailed", "Seconds", "Bar", "Peak GB", "Bar"], table)
    if missed:
        sys.exit("Missed: a time or a peak of memory is over its bar.")


if __name__ == "__main__":
    main()
