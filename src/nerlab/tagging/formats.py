"""Writing tagged text as JSON lines, CoNLL, HTML or marked text."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from nerlab.corpus.lines import logical_lines, passages
from nerlab.corpus.marked_text import Entities, TextEntity
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.segmenting import PASSAGE_CHARACTERS
from nerlab.corpus.types import Entity
from nerlab.tagging.tagger import TextTagger

PAGE_START = (
    '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>Entities</title></head>\n'
    '<body style="font-family:system-ui,sans-serif;max-width:50em;margin:2em auto;padding:0 1em">\n'
)
PAGE_END = "</body></html>\n"
as_json = json.JSONEncoder(ensure_ascii=False).encode
# Some readers of JSON lines take these for line ends.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def split_lines(found: Entities, line: int) -> Iterator[tuple[int, Entities]]:
    """Each line of a tagged text, with its number; a wrapped sentence stays whole."""
    text, taken, counted, held = found.source, 0, 0, None
    for own_start, end in logical_lines(text):
        start = own_start if held is None else held
        reached = bisect_left(found, end, taken, key=lambda entity: entity.start)
        # A long paragraph is tagged in passages, each of which may judge its line ends otherwise.
        held = start if reached > taken and found[reached - 1].end > end else None
        if held is None:
            line, counted = line + text.count("\n", counted, start), start
            moved = (TextEntity(e[0] - start, e[1] - start, *e[2:]) for e in found[taken:reached])
            yield line, Entities(text[start:end], moved)
            taken = reached


def json_line(record: Entities, line: int, file: str | None) -> str:
    fields = {"text": record.source, "entities": [entity._asdict() for entity in record]}
    text = as_json(fields | {"line": line} | ({"file": file} if file else {}))
    return f"{text if text.isprintable() else text.translate(LINE_ENDS)}\n"


def conll_lines(tagger: TextTagger, results: list[Entities]) -> str:
    """Each token as it was written, and its BIO tag."""
    pieces = [(r, *piece) for r in results for piece in passages(r.source, PASSAGE_CHARACTERS)]
    flat, starts, ends = tagger.finder.segment([text for _, _, text in pieces])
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
            lines.append(f"{text[start[token] : end[token]]} {tag}\n")
        lines.append("\n")
    return "".join(lines)


def record_lines(records: Iterable[tuple[int, Entities]], file: str | None, form: str) -> str:
    """Records with their line numbers, in any form but CoNLL. `colour` is `text` with colours."""
    if form == "jsonl":
        return "".join(json_line(record, number, file) for number, record in records)
    if form == "html":
        return "".join(f"{record.to_html()}\n" for _, record in records)
    return "".join(f"{record.to_terminal(form == 'colour')}\n" for _, record in records)
