"""The API reference of the built site."""

import re

import pytest
from bs4 import BeautifulSoup

from tests.site.pages import SITE


@pytest.fixture(scope="module")
def entries():
    """By the name of each entry, what it says of each of its arguments."""
    page = BeautifulSoup((SITE / "chapters" / "api.html").read_text("utf-8"), "html.parser")
    return {heading["id"]: arguments_of(heading) for heading in page.select("dt.sig[id]")}


def arguments_of(heading):
    """An argument's words are its item in the list, or else a paragraph that names it."""
    body, said = heading.find_next_sibling("dd"), {}
    for paragraph in body.select(":scope > p"):
        said |= {code.text: paragraph.text for code in paragraph.select("code")}
    for name in body.select(":scope > dl.field-list p > strong:first-child"):
        listed, _, words = name.parent.text.partition("–")
        said |= {each: words.strip() for each in re.findall(r"\w+", listed.partition("(")[0])}
    names = [name.text for name in heading.select("em.sig-param > .n")]
    return {name: said.get(name) for name in names if name.isidentifier()}


def test_every_argument_is_explained(entries):
    assert sum(map(len, entries.values())) > 250
    unexplained = [f"{entry}({name})" for entry in entries for name, words in entries[entry].items() if not words]
    assert not unexplained, "\n".join(["Explain these in their docstrings:", *unexplained])


def test_a_shared_argument_gets_the_common_words_only_where_the_docstring_has_none(entries):
    assert "scoring rule" in entries["propriety.mean_score"]["rule"]
    assert "any order" in entries["propriety.mean_score"]["y_prob"]
