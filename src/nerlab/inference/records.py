"""Writing tagged text as JSON lines, CoNLL, HTML or marked text."""

import html
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from nerlab.corpus.lines import logical_lines, passages
from nerlab.corpus.marked_text import Entities, TextEntity
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.segmenting import PASSAGE_CHARACTERS
from nerlab.corpus.tokens import rejoined
from nerlab.corpus.types import Entity
from nerlab.inference.tagger import TextTagger

PAGE_START = (
    '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>Entities</title>\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1"></head>\n'
    '<body style="font-family:system-ui,sans-serif;max-width:50em;margin:2em auto;padding:0 1em">\n'
)
PAGE_END = "</body></html>\n"


class Position(NamedTuple):
    """A place in an input: its line, from 1, and its offsets in that line and in the whole."""

    line: int = 1
    column: int = 0
    start: int = 0

    def after(self, text: str) -> "Position":
        """Return the place that is reached by reading `text` from here."""
        lines = text.count("\n")
        column = len(text) - text.rindex("\n") - 1 if lines else self.column + len(text)
        return Position(self.line + lines, column, self.start + len(text))


def record_fields(text: str, entities: list[TextEntity], offset: int = 0) -> dict[str, object]:
    """Return a text and its entities, for a line of JSON; the text begins at `offset`."""
    listed = [
        {"start": a - offset, "end": b - offset, "text": name, "label": label, "confidence": sure}
        for a, b, name, label, sure in entities
    ]
    return {"text": text, "entities": listed}


def line_records(found: Entities, position: Position) -> Iterator[dict[str, object]]:
    """Give a record for each line of a tagged text; a wrapped sentence stays whole."""
    starts = [entity.start for entity in found]
    text, taken, counted, held = found.source, 0, 0, None
    for own_start, end in logical_lines(text):
        start = own_start if held is None else held
        reached = bisect_left(starts, end, taken)
        # A long paragraph is tagged in passages, each of which may judge its line ends otherwise.
        held = start if reached > taken and found[reached - 1].end > end else None
        if held is None:
            position, counted = position.after(text[counted:start]), start
            yield record_fields(text[start:end], found[taken:reached], start) | position._asdict()
            taken = reached


def html_heading(file: str) -> str:
    """Return a file's name as a heading."""
    return f'<h2 style="overflow-wrap:anywhere">{html.escape(file)}</h2>\n'


def conll_lines(tagger: TextTagger, results: list[Entities]) -> str:
    """Return each token as it was written, and its BIO tag."""
    pieces = [(r, *piece) for r in results for piece in passages(r.source, PASSAGE_CHARACTERS)]
    flat, starts, ends = tagger.model.segment([text for _, _, text in pieces])
    owner, start, end, lines = flat.document.tolist(), starts.tolist(), ends.tolist(), []
    for first, last in pairwise(flat.bounds.tolist()):
        found, offset, text = pieces[owner[first]]
        low, high = (
            bisect_left(found, offset + edge, key=lambda entity: entity.start)
            for edge in (start[first], end[last - 1])
        )
        own = start[first:last]
        spans = [
            Entity(bisect_left(own, e.start - offset), bisect_left(own, e.end - offset), e.label)
            for e in found[low:high]
        ]
        for token, tag in enumerate(entities_to_tags(spans, last - first), first):
            lines.append(f"{rejoined(text[start[token] : end[token]])} {tag}\n")
        lines.append("\n")
    return "".join(lines)
