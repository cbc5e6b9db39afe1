"""The job of ``propriety monitor``: read a history, watch it, and write beside whatever else the folder holds."""

import hashlib
import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from propriety.lab.cautions import collected
from propriety.lab.findings.numbers import as_numbers
from propriety.lab.findings.watch import watch
from propriety.lab.flags import as_flags
from propriety.lab.reading import Progress, read
from propriety.lab.settings import Settings
from propriety.lab.showing import figures, page, phrases, text
from propriety.lab.words import both
from propriety.lab.writing import protect, write_together

FORMAT, VERSION = "propriety.monitor", 1
PAGE, NUMBERS, MAP, SPARE_MAP = "monitor.html", "monitor.json", "map.json", "monitor-map.json"
ALARM = 3  # the exit status


def monitor(
    file: Path, folder: Path, settings: Settings, *, since: str | None, tolerance: float, progress: Progress
) -> tuple[str, int]:
    """Write the page, the numbers and, after an alarm, the repair. Return the words to print, and the exit status."""
    if not (settings.outcome_column and settings.period_column and isinstance(settings.score_column, str)):
        raise ValueError("The monitor needs one `score_column`, an `outcome_column` and a `period_column`.")
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder.as_posix()} is a file, but `output_folder` must name a folder.")
    with collected() as of_reading:
        table, _ = read(file, settings, progress=progress)
    progress("Watching")
    with collected(remedies=False) as of_findings:
        found = watch(table, since, tolerance)
    found = replace(
        found, cautions=[as_flags(each.text) for each in of_reading + of_findings], map_sha256=_ours(folder)
    )
    contents = {}
    if found.map is not None:
        saved = found.map.to_json().encode()
        if (folder / MAP).exists() and found.map_sha256 != _digest((folder / MAP).read_bytes()):
            found = replace(found, map_file=SPARE_MAP)  # that one is somebody else's, and may be in use
        else:
            found = replace(found, map_file=MAP, map_sha256=_digest(saved))
        contents[str(found.map_file)] = saved
    numbers = json.dumps({"format": FORMAT, "version": VERSION, **as_numbers(found)}, indent=2, allow_nan=False)
    title = settings.title or f"Watching the scores in {phrases.plain(table.name)}"
    html = page.render("monitor", found, title, lambda _: figures.evidence(found.result))
    verdict = text.render(page.outline("monitor", found), "verdict", as_flags, width=78)
    contents = {PAGE: html.encode(errors="backslashreplace"), NUMBERS: f"{numbers}\n".encode(), **contents}
    protect((folder / name for name in contents), [file])
    write_together(folder, {name: partial(Path.write_bytes, data=data) for name, data in contents.items()})
    return f"{verdict}\n\nWrote {both(contents)} in {folder.as_posix()}.", 0 if found.alarm is None else ALARM


def _ours(folder: Path) -> str | None:
    """Return the digest of the map.json that an earlier run wrote here."""
    earlier = (folder / NUMBERS).read_bytes() if (folder / NUMBERS).is_file() else b""
    found = re.search(rb'^  "map_sha256": "(\w+)"', earlier, re.MULTILINE)
    return found[1].decode() if found else None


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()
