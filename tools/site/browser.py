"""The built site in headless Chromium, with every outside request blocked."""

import functools
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Literal

from playwright.sync_api import Browser, Page, sync_playwright

DESKTOP, PHONE, NARROW_PHONE = 1280, 390, 360


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args: Any) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve a folder on the loopback address, and give its URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    """Start the browser named by $CHROMIUM, or the lightest on the path, or else Playwright's own."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def visit(
    browser: Browser, site: str, path: str, *, width: int = DESKTOP, theme: Literal["light", "dark"] = "light"
) -> Iterator[tuple[Page, list[str]]]:
    """Open a page with its formulas typeset, on a touch screen if it is as narrow as a phone.

    The list fills with console errors and with requests that failed.
    """
    problems: list[str] = []
    phone = width <= PHONE
    with browser.new_context(
        viewport={"width": width, "height": 900}, color_scheme=theme, is_mobile=phone, has_touch=phone
    ) as context:
        context.route(lambda url: not url.startswith(site), lambda route: route.abort())
        context.set_default_timeout(120_000)  # a chapter has hundreds of formulas to typeset
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console", lambda said: problems.append(f"{said.text} {said.location}") if said.type == "error" else None
        )
        page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
        page.goto(site + path)
        page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }")
        yield page, problems


def unfold(page: Page) -> None:
    """Open every solution and every hidden cell."""
    page.evaluate(
        """() => {
            document.querySelectorAll(".toggle-hidden").forEach(box => box.classList.remove("toggle-hidden"));
            document.querySelectorAll("article details").forEach(box => box.open = true);
            window.dispatchEvent(new Event("resize"));
            return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
        }"""
    )


def wide_formulas(page: Page) -> list[tuple[int, str]]:
    """List the formulas that do not fit where they stand: by how many pixels, and their LaTeX."""
    found = page.evaluate(
        """() => [...window.MathJax?.startup?.document?.math ?? []]
            .filter(item => item.typesetRoot.closest("article"))
            .map(item => {
                const formula = item.typesetRoot.querySelector("mjx-math").getBoundingClientRect();
                const place = item.typesetRoot.parentElement.getBoundingClientRect();
                const edge = Math.min(place.right, document.querySelector("article").getBoundingClientRect().right);
                return [Math.round(Math.max(formula.width - place.width, formula.right - edge)), item.math];
            })"""
    )
    return [(excess, " ".join(latex.split())) for excess, latex in found if excess > 0]
