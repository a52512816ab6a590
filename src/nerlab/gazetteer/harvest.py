"""Counting the titles and the anchor texts of all the pages."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from nerlab.errors import InputError
from nerlab.gazetteer.links import LINK, clean_phrase
from nerlab.gazetteer.pages import read_pages
from nerlab.resources.page_files import page_files

PLAIN_WORDS = re.compile(r"[\w.-]+(?: [\w.-]+)*", re.ASCII)  # these need no cleaning


class Harvest(NamedTuple):
    """What the pages hold: how many pages and links, and how often each phrase occurs."""

    pages: int
    links: int
    phrases: Counter[str]


def harvest_share(source: Path, files: int, worker: int, workers: int) -> tuple[int, Counter[str]]:
    """Count the pages and phrases in one worker's share of the files, one page at a time."""
    pages, phrases = 0, Counter[str]()
    if len(seen := list(page_files(source))) != files:  # a worker may be on another machine
        raise InputError(f"{source}: a worker finds {len(seen)} files there, not {files}")
    for file in seen[worker::workers]:
        for page in read_pages(file):
            phrases.update([page.title, *LINK.findall(page.text)])
            pages += 1
    # Clean each distinct phrase once, not each of its links.
    untidy = [(raw, phrases.pop(raw)) for raw in list(phrases) if not PLAIN_WORDS.fullmatch(raw)]
    for raw, count in untidy:
        phrases[clean_phrase(raw)] += count
    return pages, phrases


def harvest_phrases(source: Path, workers: int = 1) -> Harvest:
    """Count every title and every anchor text in a folder or zip."""
    if not source.exists():
        raise InputError(f"{source}: no such folder or file")
    files = len(list(page_files(source)))
    workers = max(min(workers, files), 1)
    jobs = (delayed(harvest_share)(source, files, worker, workers) for worker in range(workers))
    pages, phrases = 0, Counter[str]()
    for count, share in Parallel(workers)(jobs):
        pages += count
        phrases.update(share)
    if phrases.total() == pages:
        raise InputError(
            f"{source}: found {pages} pages and no link between articles; "
            "WikiExtractor keeps links only when it is run with --links"
        )
    return Harvest(pages, phrases.total() - pages, phrases)
