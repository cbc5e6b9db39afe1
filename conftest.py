"""What every test and doctest can rely on."""

import gc
import importlib.util
from collections.abc import Iterator
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy

import propriety as pr

matplotlib.use("Agg")
gc.set_threshold(50_000)  # or the collector keeps searching thousands of tests, and sympy's cache
# The slow suites run no chapter through nbval, and do not install it.
pytest_plugins = ["tools.beside_nbval"] if importlib.util.find_spec("nbval") else []

# No test's result may depend on the machine's speed, so here a call has a time limit only if it asks for one.
for _limited in (pr.symbolic.check, pr.symbolic.rule_from_loss, pr.symbolic.rule_from_entropy):
    _limited.__kwdefaults__ = {"time_limit": None}


@pytest.fixture(autouse=True, scope="session")
def _doctest_names(doctest_namespace: dict[str, Any]) -> None:
    doctest_namespace.update(np=np, sympy=sympy, pr=pr, symbolic=pr.symbolic)


@pytest.fixture(autouse=True)
def _close_figures() -> Iterator[None]:
    yield
    plt.close("all")
