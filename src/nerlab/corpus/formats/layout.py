"""Telling which column of a table of tokens holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nerlab.corpus.formats.base import Request
from nerlab.corpus.formats.tags import NAME_THE_NUMBERS, tag_spellings
from nerlab.errors import InputError

Row = tuple[str, ...]  # a line's cells
HEADINGS = {
    "word": re.compile(r"(word|token|form|text)s?", re.IGNORECASE),
    "tag": re.compile(r"((ner?|entity|bio|iob2?)[ _-]?)?(tag|label)s?|ner?|entity|bio|iob2?", re.I),
    "sentence": re.compile(r"sent(ence)?([ _-]?(#|id|idx|no|num|number))?", re.IGNORECASE),
}
CHUNK_TYPES = {"np", "vp", "pp", "adjp", "advp", "sbar", "prt", "conjp", "intj", "lst", "ucp"}
NUMBER = re.compile(r"\d+([-.]\d+)?")
NAME_THE_COLUMNS = "name them by number or heading, as in --columns 1,3 (in Python: columns)"


class Layout(NamedTuple):
    """The columns, from 0, of the word, the tag, and what tells one sentence from the next."""

    word: int
    tag: int
    sentence: int | None = None
    answer: int | None = None  # a last column of the same types: conlleval's, or nested tags


def heading_columns(header: Row, request: Request) -> list[int]:
    """Find the word, the tag and perhaps the sentence in a header; return none for another row."""
    names = [cell.lower() for cell in header]
    if request.columns and not all(column.isdigit() for column in request.columns):
        found = [names.index(c.lower()) for c in request.columns if c.lower() in names]
        return found if len(found) == len(request.columns) else []
    found = []
    for heading in HEADINGS.values():
        if not (matches := [i for i, name in enumerate(names) if heading.fullmatch(name)]):
            break
        found.append(min(matches, key=lambda index: names[index] in ("text", "tag", "tags")))
    return found if len(found) > 1 else []


def types_of(tags: dict[str, str]) -> set[str]:
    """Return the types that some tags name, in lower case."""
    return {tag[2:].lower() for tag in tags.values()} - {""}


def tag_columns(columns: list[Counter[str]], tag_names: Sequence[str]) -> dict[int, set[str]]:
    """Return the columns that hold mostly tags, with their types. Bare types come last."""
    last = len(columns) - 1
    for bare in (False, True):
        found = {}
        for index, cells in enumerate(columns):
            tags = tag_spellings(cells, tag_names if index == last else (), bare)
            is_mostly_tags = 2 * sum(cells[cell] for cell in tags) > cells.total()
            is_words = bare and index != last and 3 * (cells["O"] + cells["o"]) < cells.total()
            if is_mostly_tags and not is_words and (bare or types_of(tags) or len(cells) == 1):
                found[index] = types_of(tags)
        if last in found or any(types - CHUNK_TYPES for types in found.values()):
            break
    if last in found and last:
        found.pop(0, None)  # words such as `I` and `O`
    return {i: types for i, types in found.items() if not types or types - CHUNK_TYPES} or found


def infer_layout(rows: Counter[Row], header: Row, request: Request) -> Layout:
    """Take the columns that the user or the header names, or else tell them by their cells."""
    width = len(next(iter(rows)))
    if request.columns and all(column.isdigit() for column in request.columns):
        if not all(1 <= int(column) <= width for column in request.columns):
            raise InputError(f"{request.path}: has only the columns 1 to {width}")
        return Layout(*(int(column) - 1 for column in request.columns))
    if named := heading_columns(header, request):
        return Layout(*named)
    if request.columns:
        raise InputError(f"{request.path}: has no header with {' and '.join(request.columns)}")

    columns = [Counter[str]() for _ in range(width)]
    for row, count in rows.items():
        for cells, cell in zip(columns, row, strict=True):
            cells[cell] += count
    tags, last = tag_columns(columns, request.tag_names), width - 1
    if not tags and all(map(str.isdigit, columns[last])) and not request.tag_names:
        raise InputError(f"{request.path}: {NAME_THE_NUMBERS}")
    others = [index for index in range(width) if index not in (tags or [last])] or [0]
    word = next((i for i in others if not all(map(NUMBER.fullmatch, columns[i]))), others[0])
    sentence = 0 if word > 0 and 0 in others else None  # its numbers may be all that splits them
    with_entities = [index for index, types in tags.items() if types]
    if len(tags) < 2 or not with_entities:
        return Layout(word, max(tags, default=last), sentence)
    if last in tags and last - 1 in tags and (not tags[last] or tags[last] & tags[last - 1]):
        return Layout(word, last - 1, sentence, answer=last)
    if with_entities[-1] == last and sum(bool(types & tags[last]) for types in tags.values()) == 1:
        return Layout(word, last, sentence)
    numbers = " and ".join(str(index + 1) for index in tags)
    raise InputError(f"{request.path}: columns {numbers} all hold tags; {NAME_THE_COLUMNS}")
