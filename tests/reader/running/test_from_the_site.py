"""A reader who has nothing but the built site: its downloads, and the commands on its first page.

Each chapter is run once, with the first of its changes in tests/reader/inputs. With EVERY_CHANGE set, it is run with
each of them, and as it came. Otherwise the tests' run of its source stands for that: see tests/reader/test_book.py.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from bs4 import BeautifulSoup, SoupStrainer
from playwright.sync_api import expect

from tests.jupyterlab import jupyterlab
from tests.reader.changes import changed, changes_for, notes
from tools.reader.settings import ROOT, read_settings
from tools.site.browser import chromium, serve, visit

SITE = ROOT / "_build" / "html"
NOTEBOOKS = [page for page in read_settings().pages if page.is_notebook]
each_notebook = pytest.mark.parametrize("page", NOTEBOOKS, ids=lambda page: page.path.stem)
RUNS = {
    f"{page.path.stem}-{number}": (page, change)
    for page in NOTEBOOKS
    for number, change in enumerate([*changes_for(page), {}], 1)
    if number == 1 or os.environ.get("EVERY_CHANGE")
}

DOWNLOAD_BUTTON = SoupStrainer("a", class_=re.compile("btn-download-source-button"))
# To load JupyterLab takes longer than to open a notebook, so one notebook gives way to the next.
OPEN = """async ([path, shouldStart]) => {
    await window.jupyterapp.restored;
    [...window.jupyterapp.shell.widgets("main")].forEach(widget => widget.dispose());
    await window.jupyterapp.commands.execute("docmanager:open", {path, kernelPreference: {shouldStart}});
}"""
MARKUP = r"\{[a-z:-]+\}|```|:::|^:\w+:|\(\S+\)=|<!--|</?(?:a|span|details)\b|\]\(|\*\*|\$\$|\\[a-z]{2,}|<Figure"
# What a reader sees of the text, but for its formulas and the code that it quotes.
PROSE = """() => [...document.querySelectorAll(".jp-Notebook .jp-RenderedMarkdown")].map(shown => {
    const text = shown.cloneNode(true);
    text.querySelectorAll("mjx-container, pre, code").forEach(node => node.remove());
    return text.textContent;
}).join("\\n")"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def taken(browser, tmp_path_factory):
    """The first page's commands, its zip unpacked, and what each chapter's own button gives."""
    assert (SITE / "index.html").exists(), "Run `make book` first."
    downloads = tmp_path_factory.mktemp("downloads")

    def save(tab, link):
        with tab.expect_download() as download:
            link.click()
        download.value.save_as(path := downloads / download.value.suggested_filename)
        return path

    with serve(SITE) as site, visit(browser, site, "chapters/index.html") as (tab, _):
        section = tab.locator("#running-the-notebooks")
        unix, windows, colab = (text.strip().splitlines() for text in section.locator("pre").all_inner_texts())
        with zipfile.ZipFile(save(tab, section.get_by_role("link", name=".zip"))) as archive:
            archive.extractall(downloads)
    for page in NOTEBOOKS:
        button = BeautifulSoup((SITE / page.address).read_bytes(), "html.parser", parse_only=DOWNLOAD_BUTTON).a
        shutil.copy(SITE / "chapters" / button["href"], downloads / page.path.name)
    (requirements,) = downloads.glob("*/requirements.txt")
    return SimpleNamespace(unix=unix, windows=windows, colab=colab, alone=downloads, folder=requirements.parent)


@pytest.fixture(scope="module")
def env(taken):
    """Follow all the commands but the last, in a shell that has a bare Python and nothing of ours."""
    bare = Path(sys._base_executable).resolve().parent
    env = {name: value for name, value in os.environ.items() if not re.match("PYTHON|JUPYTER|VIRTUAL_ENV|MPL", name)}
    env["PATH"] = os.pathsep.join([str(bare), os.defpath])
    env["PIP_NO_COMPILE"] = "false"  # which to pip means not to compile: Python will, for the little that is imported
    if pins := os.environ.get("CONSTRAINTS", "constraints.txt"):  # the weekly run has none, like a reader
        with (taken.folder / "requirements.txt").open("a") as requirements:
            requirements.write(f"-c {(ROOT / pins).as_uri()}\n")
    for line in taken.unix[:-1]:
        subprocess.run(line, shell=True, cwd=taken.folder, env=env, check=True)
    return env


@pytest.fixture(scope="module")
def runs(taken, env, tmp_path_factory):
    """Run each download in a folder by itself, two at a time."""

    def run(name):
        (page, change), path = RUNS[name], folder / name / "alone.ipynb"
        path.parent.mkdir()
        nbformat.write(changed(nbformat.read(taken.alone / page.path.name, 4), change), path)
        command = [taken.folder / ".venv" / "bin" / "jupyter", "execute", "--inplace", "--timeout=600", path.name]
        done = subprocess.run(command, cwd=path.parent, env=env, capture_output=True, text=True)
        return done, nbformat.read(path, 4)

    folder = tmp_path_factory.mktemp("runs")
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(RUNS, pool.map(run, RUNS), strict=True))


@pytest.fixture(scope="module")
def open_in_lab(browser, taken, env):
    """Start JupyterLab by the page's last command."""
    settings = taken.folder / ".config" / "lab" / "user-settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text(json.dumps({"windowingMode": "none"}))  # draw every cell
    with jupyterlab(taken.folder, start=shlex.split(taken.unix[-1]), env=env) as (url, token):
        tab = browser.new_page(viewport={"width": 1280, "height": 1600})
        tab.route(lambda address: not address.startswith(url), lambda route: route.abort())
        tab.goto(f"{url}lab?token={token}")
        tab.wait_for_function("window.jupyterapp", timeout=120_000)

        def open_in_lab(name, *, kernel=False):
            tab.evaluate(OPEN, [name, kernel])
            expect(tab.locator(".jp-Notebook h2", has_text="Licence")).to_be_attached(timeout=120_000)
            return tab

        yield open_in_lab
        tab.close()


def code(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_the_other_commands_and_the_zips_own_are_the_ones_tested(taken):
    assert taken.windows == [line.replace("python3", "py").replace("/bin/", "\\Scripts\\") for line in taken.unix]
    readme = (taken.folder / "README.txt").read_text()
    assert re.findall(r"(?m)^    (.+)", readme) == taken.unix + taken.windows
    library = (taken.folder / "requirements.txt").read_text().splitlines()[0]
    assert taken.colab == [f'%pip install "{library.removeprefix("./")}"']


def test_the_zip_holds_the_notebooks_and_the_library_and_nothing_of_the_assignments(taken):
    (wheel,) = taken.folder.glob("*.whl")
    expected = {wheel.name, "requirements.txt", "README.txt", "LICENSE", "LICENSE-TEXT"}
    names = zipfile.ZipFile(SITE / f"{taken.folder.name}.zip").namelist()
    assert {name.partition("/")[2] for name in names} == expected | {page.path.name for page in NOTEBOOKS}
    assert {re.split("[-/]", name)[0] for name in zipfile.ZipFile(wheel).namelist()} == {"propriety"}


@pytest.mark.parametrize("name", RUNS)
def test_a_download_runs_to_the_end_and_notes_a_broken_claim_only_if_its_inputs_have_changed(name, taken, runs):
    (page, change), (done, notebook) = RUNS[name], runs[name]
    assert done.returncode == 0, done.stderr
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert code(taken.alone / page.path.name) == code(taken.folder / page.path.name)  # so the zip's need not be run
    if change:
        assert "no longer holds" in notes(notebook)[0]  # so an assert of the source would fail
        assert [note for note in notes(notebook) if re.search("(Import|ModuleNotFound)Error", note)] == []
    else:
        assert notes(notebook) == []
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@each_notebook
def test_plain_jupyterlab_shows_no_markup_and_no_solution(page, open_in_lab):
    tab = open_in_lab(page.path.name)
    assert tab.evaluate("() => window.jupyterapp.listPlugins().filter(name => name.includes('myst'))") == []
    for _ in range(60):  # formulas are typeset after the text is shown
        if not (left := re.findall(f".{{0,30}}(?:{MARKUP}).{{0,30}}", tab.evaluate(PROSE), re.MULTILINE)):
            break
        tab.wait_for_timeout(500)
    assert left == []
    assert tab.locator("mjx-merror").all_text_contents() == []
    folded = tab.locator(".jp-Notebook details:not([open]), .jp-Notebook .jp-collapseHeadingButton.jp-mod-collapsed")
    expect(folded).to_have_count(page.path.read_text(encoding="utf-8").count("{solution-start}"))


def test_run_all_in_plain_jupyterlab_draws_the_figures_and_the_slider(open_in_lab):
    tab = open_in_lab(NOTEBOOKS[0].path.name, kernel=True)
    expect(tab.locator(".jp-StatusBar-Widget").get_by_text("Idle")).to_be_visible(timeout=120_000)
    folded = tab.locator(".jp-collapseHeadingButton.jp-mod-collapsed")
    solutions = folded.count()
    assert tab.evaluate("() => window.jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(tab.locator(".jp-Notebook .js-plotly-plot .slider-container").first).to_be_attached(timeout=60_000)
    expect(tab.locator(".jp-RenderedImage img").first).to_be_visible()
    expect(tab.get_by_text("Run all the cells to draw Fig.")).to_have_count(0)
    assert folded.count() == solutions > 0
