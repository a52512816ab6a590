"""From words to a transformer's pieces, and from documents of any length to windows of them."""

from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.batching import length_batches
from nerlab.corpus.flat import FlatText, ranges
from nerlab.corpus.types import Array

PIECES_PER_WORD = 24  # a tag is read at the first; the rest of a long web address adds nothing


class Pieces(NamedTuple):
    """A text as piece numbers, the token that each piece begins or -1, and documents' bounds."""

    ids: Array
    token: Array
    bounds: Array


class Window(NamedTuple):
    """It reads the pieces from `start` to `end`, and answers for those from `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


def cut_into_pieces(text: FlatText, tokenizer: Any, marks: dict[str, Any]) -> Pieces:
    """Cut each distinct word once; put the closing mark between a document's sentences."""
    encoded = tokenizer.encode_batch_fast([f" {w}" for w in text.words], add_special_tokens=False)
    spellings = [encoding.ids[:PIECES_PER_WORD] or [marks["unknown"]] for encoding in encoded]
    spellings.append(marks["closing"])
    edges = np.cumsum([0, *map(len, spellings)])
    opens_document = np.diff(text.document, prepend=-1) != 0
    joints = np.flatnonzero((np.diff(text.sentence, prepend=-1) != 0) & ~opens_document)
    word = np.insert(text.word, joints, len(text.words))
    owner, place = ranges(edges[word], edges[word + 1])
    token = np.insert(np.arange(len(text.word)), joints, -1)[owner]
    token[np.diff(owner, prepend=-1) == 0] = -1
    bounds = np.append(np.flatnonzero(token >= 0)[opens_document], len(token))
    return Pieces(np.fromiter(chain.from_iterable(spellings), np.int64)[place], token, bounds)


def slide(start: int, end: int, size: int, margin: int) -> list[Window]:
    """Make equal windows that answer for each piece once, with `margin` pieces of context."""
    if end - start <= size:
        return [Window(start, end, start, end)]
    inner = end - start - 2 * margin
    count = -(-inner // (size - 2 * margin))
    cuts = [start + margin + inner * index // count for index in range(count + 1)]
    answered = pairwise([start, *cuts[1:-1], end])
    return [
        Window(left - margin, right + margin, *own)
        for (left, right), own in zip(pairwise(cuts), answered, strict=True)
    ]


def window_batches(windows: list[Window], pieces: int) -> list[list[Window]]:
    """Group windows of like length into batches of about so many pieces."""
    lengths = [window.end - window.start for window in windows]
    return [[windows[index] for index in batch] for batch in length_batches(lengths, pieces)]


def stack(batch: list[Window], pieces: Pieces, marks: dict[str, Any]) -> tuple[Array, Array, Array]:
    """Return arrays (windows, pieces): the ids, the mask, and the token answered for, or -1."""
    opening, closing = marks["opening"], marks["closing"]
    width = len(opening) + max(window.end - window.start for window in batch) + len(closing)
    ids, token = np.full((len(batch), width), marks["padding"]), np.full((len(batch), width), -1)
    real = np.zeros(ids.shape, np.int64)
    for row, (start, end, first, last) in enumerate(batch):
        line = [*opening, *pieces.ids[start:end].tolist(), *closing]
        ids[row, : len(line)], real[row, : len(line)] = line, 1
        shift = len(opening) - start
        token[row, first + shift : last + shift] = pieces.token[first:last]
    return ids, real, token
