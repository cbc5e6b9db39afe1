"""Findings as one page of HTML, which has no script and asks the network for nothing. Jinja escapes all text."""

import base64
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup

import propriety as pr
from propriety._style import NEUTRAL
from propriety.lab.flags import MENTION, as_flag
from propriety.lab.showing import phrases
from propriety.lab.showing.chart import Chart
from propriety.lab.showing.phrases import printable
from propriety.lab.words import both, counted


def render(command: str, found: Any, title: str, chart: Callable[[str], Chart], fingerprint: str = "") -> str:
    """Return a command's page. `chart` gives each figure by its name."""

    def drawn(name: str) -> str:
        svg = _templates().get_template("chart.svg").render(chart=chart(name), grey=NEUTRAL)
        return Markup(base64.b64encode(svg.strip().encode()).decode())

    body = _body(command, found, drawn, as_text=False)
    page = _templates().get_template("page.html")
    return page.render(command=command, title=title, body=Markup(body), fingerprint=fingerprint, version=pr.__version__)


def outline(command: str, found: Any) -> ElementTree.Element:
    """Return the page's elements, to be laid out as text. A figure's name stands in for its drawing."""
    return ElementTree.fromstring(f"<main>{_body(command, found, str, as_text=True)}</main>")


def _body(command: str, found: Any, drawn: Callable[[str], str], *, as_text: bool) -> str:
    """Fill in a command's template, in which each member of `found` is a variable."""
    words = _templates().get_template(f"{command}.html").render(vars(found), found=found, drawn=drawn, as_text=as_text)
    return " ".join(filter(None, map(str.strip, words.split("\n")))).replace("<section", "\n<section")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    compiled = jinja2.FileSystemBytecodeCache(pattern=f"propriety-{pr.__version__}-%s")  # in the temporary folder
    templates = jinja2.Environment(loader=loader, bytecode_cache=compiled, autoescape=True, finalize=_finalize)
    templates.filters.update(inspect.getmembers(phrases, inspect.isfunction), both=both, with_flags=_with_flags)
    templates.filters["lines"] = lambda text: Markup("&#10;").join(map(printable, text.splitlines()))
    flag = jinja2.pass_context(lambda context, setting: _with_flags(context, f"`{setting}`"))
    templates.globals.update(counted=counted, flag=flag)
    return templates


@jinja2.pass_context
def _with_flags(context: Any, text: str) -> str:
    """On the page, spell the settings that a sentence mentions as flags."""
    if context["as_text"]:
        return text
    pieces, done = [], 0
    for mention in MENTION.finditer(text):
        pieces += [printable(text[done : mention.start()]), Markup("<code>{}</code>").format(as_flag(mention))]
        done = mention.end()
    return Markup().join([*pieces, printable(text[done:])])


def _finalize(value: Any) -> Any:
    """Keep control characters out of any text that did not come from a template."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
