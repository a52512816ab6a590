"""Choosing the text that the teacher labels: Wikipedia's pages, and the Reuters news of 1987."""

import html
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nerlab.features.lexicon.wikipedia import LINK_TAG
from nerlab.gazetteer.pages import read_pages
from nerlab.resources.page_files import page_files

PASSAGE_CHARACTERS = 900  # most such passages fit in one of the teacher's windows
CANDIDATES = 4
NAME_WORD = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
DEBRIS = re.compile(r"[<>{}|=]|\( ?[,;)]| [,.] ")  # markup, and gaps where a template was
TICKER = re.compile(r" ?<[A-Z][\w.]{0,7}>|[<>]")


def opening(paragraphs: list[str]) -> str:
    """Return as many whole sentences as fit in a passage."""
    text = "\n".join(paragraphs[:8])
    ends = [end.end() for end in re.finditer(r'[a-z)]{2}\."?(?=\s|\Z)', text[:PASSAGE_CHARACTERS])]
    return text[: ends[-1]] if ends else ""


def most_novel(candidates: list[str], seen: Counter[str]) -> str:
    """Return the passage that is densest in names which the earlier ones lack."""

    def novelty(text: str) -> float:
        names = sorted({*NAME_WORD.findall(text)})
        return sum(1 / (1 + seen[name]) for name in names) / (len(text) + 300)

    best = max(candidates, key=novelty)
    seen.update({*NAME_WORD.findall(best)})
    return best


def wiki_passages(source: Path, rng: random.Random) -> Iterator[str]:
    """Give one passage from each page: its lead, or one of a few other stretches of prose."""
    seen = Counter[str]()
    for page in (page for file in page_files(source) for page in read_pages(file)):
        text = html.unescape(LINK_TAG.sub("", html.unescape(page.text)))
        prose = [p for p in text.split("\n") if len(p) > 80 and p.endswith((".", '."'))]
        starts = [0, *rng.sample(range(len(prose)), min(len(prose), CANDIDATES - 1))]
        passages = (opening(prose[start:]) for start in starts)
        if clean := [passage for passage in passages if passage and not DEBRIS.search(passage)]:
            yield most_novel(clean, seen)


def news_passages(archive: Path, rng: random.Random) -> Iterator[str]:
    """Give a headline and first paragraphs from the better half of the stories with prose."""
    with zipfile.ZipFile(archive) as files:
        names = [name for name in sorted(files.namelist()) if re.search(r"/\d+$", name)]
        stories = [html.unescape(files.read(name).decode("latin-1")) for name in names]
    passages = []
    for story in stories:
        headline, _, body = TICKER.sub("", story).partition("\n")
        paragraphs = [" ".join(paragraph.split()) for paragraph in re.split(r"\n {5,}", body)]
        if len(prose := opening(paragraphs)) > 250 and " vs " not in prose:  # not a table of sums
            passages.append(f"{headline.strip()}\n\n{prose}")
    rng.shuffle(passages)
    seen = Counter[str]()
    for pair in zip(passages[::2], passages[1::2], strict=False):
        yield most_novel(list(pair), seen)


def unlabelled_passages(pages: Path, reuters: Path) -> list[str]:
    """Return the passages in a fixed random order, so that the first are a fair sample."""
    rng = random.Random(0)
    passages = [*wiki_passages(pages, rng), *news_passages(reuters, rng)]
    rng.shuffle(passages)
    return passages
