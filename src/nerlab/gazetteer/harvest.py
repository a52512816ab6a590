"""Counting the titles and the anchor texts of the pages."""

from collections import Counter
from collections.abc import Iterable
from importlib.resources.abc import Traversable

from nerlab.errors import InputError
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.gazetteer.pages import read_pages


def count_phrases(files: Iterable[Traversable]) -> tuple[int, Counter[str]]:
    """Return the number of pages, and how often each title or anchor text occurs in them."""
    pages, raw_phrases = 0, Counter[str]()
    for file in files:
        for page in read_pages(file):
            raw_phrases.update([page.title, *LINK.findall(page.text)])
            pages += 1
    phrases = Counter[str]()
    for raw, count in raw_phrases.items():  # each distinct phrase is cleaned once, not each link
        phrases[raw if raw.isascii() and raw.isalnum() else clean_phrase(raw)] += count
    return pages, phrases


def count_links(pages: int, phrases: Counter[str], source: object) -> int:
    """Return the number of phrases that are not titles; pages without any link are an error."""
    if phrases.total() == pages:
        hint = "WikiExtractor keeps links only when it is run with --links"
        raise InputError(f"{source}: found {pages} pages and no link between articles; {hint}")
    return phrases.total() - pages
