"""Where raw text may be cut: at line ends that end a sentence, and into passages of a set size."""

import re
from collections.abc import Iterator

from nerlab.corpus.tokens import tokenise

LINE = re.compile(r"([^\n\r\f\v\x85\u2028\u2029]*+)(?:\r?\r?\n|[\r\f\v\x85\u2028\u2029]|\Z)")
STOPS = (".", "!", "?", ":", "…")
CLOSERS = "\"'”’»)] \t"
WIDEST_WRAP = 120  # characters; no editor or mail program wraps at more
RAGGED_EDGE = 20  # how far short of the width a wrapped line may fall
CUTS = [
    re.compile(rf"(?s:.*){pattern}")  # the last place that matches, best kind of place first
    for pattern in (r"\n[ \t\r]*\n", r"[.!?][\"”]?\r?\n", r"[a-z]{3}[.!?]\s", r"\n", r"\s")
]


def runs_on(line: str, following: str, width: int) -> bool:
    """In prose that is wrapped at about `width`, does this line's sentence go on in the next?"""
    if line.rstrip(CLOSERS).endswith(STOPS):
        last = tokenise(line.rsplit(maxsplit=1)[-1])
        return bool(last) and last[-1][0].isalpha() and last[-1][-1] == "."  # Mr. or U.S.
    if (following := following.lstrip())[0].islower():
        return True
    next_word = following.split(maxsplit=1)[0]
    # A heading stops although the next word would have fitted.
    return next_word not in ("-", "*", "•") and len(line) + 1 + len(next_word) > width - RAGGED_EDGE


def joined_lines(paragraph: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """One paragraph's lines; those of wrapped prose are joined, those of a list are not."""
    lines = [match[1].rstrip() for match in paragraph]
    width = max(map(len, lines))
    is_prose = width <= WIDEST_WRAP and lines[-1].rstrip(CLOSERS).endswith(STOPS)
    start = paragraph[0].start()
    for match, line, following in zip(paragraph, lines, lines[1:], strict=False):
        if not (is_prose and runs_on(line, following, width)):
            yield start, match.end(1)
            start = match.end()
    yield start, paragraph[-1].end(1)


def logical_lines(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line that has text; no sentence runs from one into the next."""
    paragraph: list[re.Match[str]] = []
    for match in LINE.finditer(text):  # the last match is always empty
        if match[1] and not match[1].isspace():
            paragraph.append(match)
        elif paragraph:
            yield from joined_lines(paragraph) if paragraph[1:] else [paragraph[0].span(1)]
            paragraph = []


def cut_point(text: str, start: int, size: int) -> int:
    """Where to end a passage that begins at `start` and has at most `size` characters."""
    if len(text) - start <= size:
        return len(text)
    places = (cut.match(text, start + size // 2, start + size) for cut in CUTS)
    return next((place.end() for place in places if place), start + size)


def passages(text: str, size: int) -> Iterator[tuple[int, str]]:
    """The text in pieces, each with its offset."""
    start = 0
    while start < len(text):
        end = cut_point(text, start, size)
        yield start, text[start:end]
        start = end
