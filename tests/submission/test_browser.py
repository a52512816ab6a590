"""The exported page in headless Chromium: on paper, and on a phone."""

import io
import shutil

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from nerlab.submission.notebooks import NOTEBOOK, read_notebook
from nerlab.submission.page import to_html

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PHONE = {"width": 375, "height": 667}
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def page(root):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport=PHONE)
        tab.set_content(to_html(read_notebook(root / NOTEBOOK)))
        yield tab


def test_printing_loses_no_line_of_code(page):
    code = "\n".join(block.inner_text() for block in page.locator(".highlight:visible").all())
    lines = ["".join(line.split()) for line in code.split("\n") if len(line) > 80]
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    printed = "".join("".join(sheet.extract_text() for sheet in pages).split())
    assert len(lines) > 100
    assert [line for line in lines if line[-25:] not in printed] == []


def test_a_phone_shows_the_contents_early_and_every_formula_whole(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("nav").bounding_box()["y"] < PHONE["height"]
    formulas = page.locator("math[display=block]")
    overflows = formulas.evaluate_all("all => all.map(m => m.scrollWidth - m.clientWidth)")
    assert len(overflows) > 2
    assert max(overflows) <= 1
