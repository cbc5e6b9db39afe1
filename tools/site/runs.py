"""A Sphinx extension with which a build takes a notebook's outputs from the run that `make test` has just checked.

A run counts only for the same notebook, library and installed packages. Any other notebook is run by the build itself.
"""

import functools
import gc
import hashlib
import json
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import nbformat
from myst_nb import sphinx_
from myst_nb.core.execute import NotebookClientBase, create_client
from nbformat import NotebookNode
from sphinx.application import Sphinx

RUNS = Path(__file__).parents[2] / "_build" / "runs"


@functools.cache
def _software() -> bytes:
    library = Path(str(resources.files("propriety")))
    files = sorted(path for path in library.rglob("*") if path.is_file() and path.parent.name != "__pycache__")
    versions = sorted({f"{package.name} {package.version}" for package in metadata.distributions()})
    return hashlib.sha256(b"\0".join([*map(Path.read_bytes, files), *map(str.encode, versions)])).digest()


def place_of_run(notebook: Path) -> Path:
    """Say where a run of this notebook is kept, as the notebook and the software now stand."""
    return RUNS / notebook.stem / f"{hashlib.sha256(_software() + notebook.read_bytes()).hexdigest()}.json"


def keep(place: Path, outputs: list[list[NotebookNode]]) -> None:
    """Store each code cell's outputs, in place of the notebook's earlier run."""
    place.parent.mkdir(parents=True, exist_ok=True)
    for earlier in place.parent.iterdir():
        earlier.unlink()
    place.with_suffix(".draft").write_text(json.dumps(outputs))
    place.with_suffix(".draft").rename(place)


class KeptRun(NotebookClientBase):
    """Answers for a kernel. The tests have compared the sentences' stored numbers with that run's."""

    def start_client(self) -> None:
        assert self.path is not None
        code = [cell for cell in self.notebook.cells if cell.cell_type == "code"]
        for cell, outputs in zip(code, json.loads(place_of_run(self.path).read_text()), strict=True):
            cell.outputs = nbformat.from_dict(outputs)
        stored = [each for cell in self.notebook.cells for each in cell.metadata.get("user_expressions", [])]
        self.numbers = {each["expression"]: each["result"] for each in stored}
        self.logger.info("Took the outputs from the tests' run")

    def eval_variable(self, name: str) -> list[NotebookNode]:
        return [self.numbers[name.replace("\n", " ")]]


def client(
    notebook: NotebookNode, source: str, nb_config: Any, logger: Any, read_fmt: Any = None
) -> NotebookClientBase:
    """Choose between a kept run and a kernel."""
    if place_of_run(Path(source)).exists():
        return KeptRun(notebook, Path(source), nb_config, logger)
    return create_client(notebook, source, nb_config, logger, read_fmt)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register with MyST-NB, which has no setting for a client of one's own."""
    sphinx_.create_client = client
    gc.set_threshold(50_000)  # or the collector keeps searching the whole book's doctrees
    return {"parallel_read_safe": True, "parallel_write_safe": True}
