"""From spans of characters to sentences of tokens, without moving any span."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.formats.base import Corpus, Request
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.segmenting import segment
from nerlab.corpus.tokens import rejoined
from nerlab.corpus.types import Document, Entity, Sentence

Offsets = list[list[list[int]]]  # for each sentence, each token's start and end
BATCH_CHARACTERS = 1_000_000


class Span(NamedTuple):
    """An entity as the characters from `start` up to but not including `end`."""

    start: int
    end: int
    label: str


class Annotated(NamedTuple):
    """A text, its sorted spans, none of which overlap, and its tokens if the file gives them."""

    text: str
    spans: list[Span]
    token_offsets: Any


def our_offsets(texts: list[str]) -> Iterator[Offsets]:
    """Give each text's sentences and tokens, as our tagger would cut them."""
    for group in groups_of(texts, len, BATCH_CHARACTERS):
        flat, start, end = segment(group)
        tokens, bounds = np.column_stack([start, end]).tolist(), flat.bounds
        offsets: list[Offsets] = [[] for _ in group]
        owners = flat.document[bounds[:-1]].tolist()
        for owner, (first, last) in zip(owners, pairwise(bounds.tolist()), strict=True):
            offsets[owner].append(tokens[first:last])
        yield from offsets


def check_offsets(offsets: Offsets, text: str) -> None:
    """Raise ValueError or TypeError unless the tokens are, in order, all that is in the text."""
    edges = [0, *chain.from_iterable(chain.from_iterable(offsets)), len(text)]
    between = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if edges != sorted(edges) or between.strip() or not all(map(all, offsets)):
        raise ValueError


def with_entities(text: str, spans: list[Span], offsets: Offsets) -> tuple[Document, Offsets, int]:
    """Return the sentences, their tokens' offsets, and how many tokens a span's edge has split."""
    tokens, splits = list(chain.from_iterable(offsets)), 0
    starts = [start for start, _ in tokens]
    for edge in sorted({edge for span in spans for edge in span[:2]}, reverse=True):
        index = bisect_right(starts, edge) - 1
        if index >= 0 and tokens[index][0] < edge < tokens[index][1]:
            tokens[index : index + 1] = [tokens[index][0], edge], [edge, tokens[index][1]]
            splits += 1
    if splits:
        tokens = [token for token in tokens if not text[token[0] : token[1]].isspace()]
        starts = [start for start, _ in tokens]
    entities = [
        Entity(bisect_left(starts, s), bisect_left(starts, e), label) for s, e, label in spans
    ]
    if any(entity.start == entity.end for entity in entities):
        raise ValueError("a span holds nothing visible")
    inside = {index for entity in entities for index in range(entity.start + 1, entity.end)}
    openings = sorted({bisect_left(starts, sentence[0][0]) for sentence in offsets} - inside)
    words, firsts = (
        [rejoined(text[start:end]) for start, end in tokens],
        [e.start for e in entities],
    )
    document, bounds = [], list(pairwise([*openings, len(tokens)]))
    for first, last in bounds:
        own = entities[bisect_left(firsts, first) : bisect_left(firsts, last)]
        moved = tuple(Entity(start - first, end - first, label) for start, end, label in own)
        document.append(Sentence(tuple(words[first:last]), entities=moved))
    return document, [tokens[first:last] for first, last in bounds], splits


def align(
    records: list[Annotated], lines: list[int], groups: list[Any], request: Request
) -> Corpus:
    """Cut each record into tokens. Records in a row with the same group make one document."""
    ours = our_offsets([record.text for record in records if record.token_offsets is None])
    corpus, texts, split_lines, last_group = Corpus([], []), [], [], None
    for (text, spans, offsets), line, group in zip(records, lines, groups, strict=True):
        try:
            if offsets is not None:
                check_offsets(offsets, text)
        except (TypeError, ValueError):
            raise request.fault(
                line, 'the "token_offsets" do not fit the text; delete them'
            ) from None
        try:
            document, offsets, splits = with_entities(
                text, spans, next(ours) if offsets is None else offsets
            )
        except ValueError as error:
            raise request.fault(line, str(error)) from None
        split_lines += [line] * splits
        if document:
            if group is None or group != last_group:
                corpus.documents.append([])
            corpus.documents[-1] += document
            corpus.lines += [line] * len(document)
            texts.append((text, offsets))
            last_group = group
    request.report("tokens are split where a span begins or ends inside them", split_lines)
    corpus.texts = texts if len(texts) == len(corpus.documents) else None
    return corpus


def character_spans(offsets: Offsets, sentences: Document) -> list[Span]:
    """Return the sentences' entities as spans of characters."""
    pairs = zip(offsets, sentences, strict=True)
    return [Span(at[e.start][0], at[e.end - 1][1], e.label) for at, s in pairs for e in s.entities]


def with_shared_tokens(one: Corpus, other: Corpus) -> tuple[Corpus, Corpus]:
    """If two files have the same raw texts, split the tokens of both wherever either needs it."""
    if not (one.texts and other.texts) or [t for t, _ in one.texts] != [t for t, _ in other.texts]:
        return one, other
    shared, lines = (Corpus([], []), Corpus([], [])), iter(one.lines)
    for index, (text, offsets) in enumerate(one.texts):
        own_spans = character_spans(offsets, one.documents[index])
        other_spans = character_spans(other.texts[index][1], other.documents[index])
        line = [next(lines) for _ in offsets][0]
        _, offsets, _ = with_entities(text, other_spans, offsets)
        for corpus, spans in zip(shared, (own_spans, other_spans), strict=True):
            corpus.documents.append(with_entities(text, spans, offsets)[0])
            corpus.lines += [line] * len(offsets)
    return shared
