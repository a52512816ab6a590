"""Where raw text may be cut: at line ends that end a sentence, and into passages of a set size."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nerlab.corpus.tokens import tokenise

LINE = re.compile(r"([^\n\r\f\v\x85\u2028\u2029]*+)(?:\r?\r?\n|[\r\f\v\x85\u2028\u2029]|\Z)")
STOPS = (".", "!", "?", ":", "…")
CLOSERS = "\"'”’»)] \t"
WIDEST_WRAP = 120  # characters; no editor or mail program wraps at more
NARROWEST_WRAP = 35  # narrower text is taken for wrapped only if it ends as a sentence does
WIDE_WRAP = 50  # from here on, a line of nothing but names can still be prose
# A lower-case word that names and job titles do not have, and so a sign of running text.
PROSE_WORD = re.compile(
    r"(?<!\S)(?!(?:of|and|the|for|de|da|del|der|van|von|bin|al|la)\b)[a-z]{2,}[,;]?(?!\S)"
)
ITEM_MARK = re.compile(r"\s*(?:[-*+•]|#+|\d{1,2}[.)])\s")  # of a list or a heading
BROKEN_WORD = re.compile(r"[^\W\d_]{2}[-‐\u00ad]$")
CELL_GAP = re.compile(r"\t|(?<=\S) {3}")
# A news story's opening, such as `LONDON, May 4 (Reuters) -`, is no part of its first sentence.
DATELINE = re.compile(r"^ *[A-Z]{2}[\w.,/' -]{0,50}?( ?)\([A-Z][\w ]{1,30}\) ?[-–—]+", re.MULTILINE)
CUTS = [
    re.compile(rf"(?s:.*){pattern}")  # the last place that matches, best kind of place first
    for pattern in (r"\n[ \t\r]*\n", r"[.!?][\"”]?\r?\n", r"[a-z]{3}[.!?]\s", r"\n", r"\s")
]


def ends_sentence(line: str) -> bool:
    """Tell whether a line ends in a stop that is not an abbreviation's, as in `Mr.` or `U.S.`."""
    if not line.rstrip(CLOSERS).endswith(STOPS):
        return False
    last = tokenise(line.rsplit(maxsplit=1)[-1])
    return not (last and last[-1][0].isalpha() and last[-1][-1] == ".")


def wraps(lines: list[str]) -> list[bool]:
    """Tell, for each line of a paragraph but the last, whether its sentence goes on in the next.

    A wrapped line is running text, and has no room for the next word. A heading, a signature or an
    item of a list stops although that word would have fitted, or is no running text.
    """
    width, pairs = max(map(len, lines)), list(pairwise(lines))
    is_broken = [bool(BROKEN_WORD.search(a[-3:]) and b.lstrip()[0].isalpha()) for a, b in pairs]
    if width > WIDEST_WRAP:
        return is_broken
    has_stop = lines[-1].rstrip(CLOSERS).endswith(STOPS)
    ragged_edge = min(width // 4, 20)  # how far short of the width a wrapped line may fall
    is_full = [len(line) + len(after.split()[0]) >= width - ragged_edge for line, after in pairs]
    goes_on_small = [after.lstrip()[0].islower() for _, after in pairs]
    is_running = [len(line.split()) > 2 and bool(PROSE_WORD.search(line)) for line in lines]
    is_prose = has_stop or width >= NARROWEST_WRAP and (all(is_full) or any(goes_on_small))
    is_wide_prose = width >= WIDE_WRAP and (has_stop or 2 * sum(is_running) > len(lines))
    return [
        broken
        or is_prose
        and (running or is_wide_prose and full)
        and (full or small and has_stop)
        and not (ends_sentence(line) or ITEM_MARK.match(after) or line.startswith("#"))
        and "\t" not in line.lstrip() + after
        for (line, after), broken, full, small, running in zip(
            pairs, is_broken, is_full, goes_on_small, is_running, strict=False
        )
    ]


def joined_lines(paragraph: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Give the start and end of one paragraph's lines, with those of wrapped prose joined."""
    start = paragraph[0].start()
    for match, is_wrap in zip(paragraph, wraps([m[1].rstrip() for m in paragraph]), strict=False):
        if not is_wrap:
            yield start, match.end(1)
            start = match.end()
    yield start, paragraph[-1].end(1)


def logical_lines(text: str) -> Iterator[tuple[int, int]]:
    """Give the start and end of each line that has text, with wrapped prose joined."""
    paragraph: list[re.Match[str]] = []
    for match in LINE.finditer(text):  # the last match is always empty
        if match[1] and not match[1].isspace():
            paragraph.append(match)
        elif paragraph:
            yield from joined_lines(paragraph) if paragraph[1:] else [paragraph[0].span(1)]
            paragraph = []


def sentence_breaks(text: str) -> list[int]:
    """List the offsets that no sentence runs across: lines' starts, cells' and datelines' ends."""
    breaks = [0] if text.isprintable() else [start for start, _ in logical_lines(text)]
    if "\t" in text or "   " in text:
        breaks += [gap.end() for gap in CELL_GAP.finditer(text)]
    if "(" in text:
        breaks += [end for line in DATELINE.finditer(text) for end in (line.end(1), line.end())]
    return breaks


def cut_point(text: str, start: int, size: int) -> int:
    """Return where to end a passage that begins at `start` and has at most `size` characters."""
    if len(text) - start <= size:
        return len(text)
    places = (cut.match(text, start + size // 2, start + size) for cut in CUTS)
    return next((place.end() for place in places if place), start + size)


def passages(text: str, size: int) -> Iterator[tuple[int, str]]:
    """Give the text in pieces of at most `size` characters, each with its offset."""
    start = 0
    while start < len(text):
        end = cut_point(text, start, size)
        yield start, text[start:end]
        start = end
