"""The tagger that users hold: raw text or CoNLL documents in, entities out."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from itertools import islice, repeat
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.lines import passages
from nerlab.corpus.marked_text import Entities, TextEntity
from nerlab.corpus.segmenting import PASSAGE_CHARACTERS
from nerlab.corpus.types import Document, Prediction, sentences_of
from nerlab.errors import InputError
from nerlab.models.decoding import Spans, as_prediction
from nerlab.tagging.bulk import shared_out
from nerlab.tagging.casing import part_of
from nerlab.tagging.finders import open_finder
from nerlab.tagging.model_file import read_model, write_model

BUNDLED = Path(__file__).with_name("english.model")
BATCH_SCORES = 800_000  # tokens times tags at a time, which bounds the memory
Item = TypeVar("Item")
thread_pools = cache(ThreadpoolController)


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Runs of items, each ended as soon as their sizes reach the limit."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item) + 1
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def text_length(text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"expected a text as str, but got {type(text).__name__}")
    return len(text)


class TextTagger:
    """Call it on a text for that text's entities. `nerlab.load` and `nerlab.train` make one."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content
        self.finder = open_finder(content)
        self.labels = self.finder.labels
        self.validation: dict[str, Any] | None = content.get("validation")
        self.uses_all_cores = content["kind"] == "transformer"
        self.batch_tokens = BATCH_SCORES // max(self.finder.most_tags, 16)

    def __repr__(self) -> str:
        return f"<nerlab {self.content['kind']} tagger for {', '.join(self.labels)}>"

    def __call__(self, text: str) -> Entities:
        """The entities of one text, in order."""
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str], jobs: int = 1) -> Iterator[Entities]:
        """The entities of each text; far quicker than one call each, with the same results.

        `jobs` processes share a large input; -1 is one for each core.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts; for one, call the tagger itself")
        groups = batches(texts, text_length, 5 * self.batch_tokens)
        for results in shared_out(self, TextTagger._tag_texts, groups, jobs):
            yield from results

    def predict(self, documents: list[Document]) -> Prediction:
        """The entities of every sentence, in tokens, for what `nerlab.read_conll` returns."""
        text = flatten(documents)
        openings = np.flatnonzero(np.diff(text.document, prepend=-1))
        cuts = openings[np.diff(openings // self.batch_tokens, prepend=-1) > 0]
        stretches = np.split(np.arange(len(text.word)), cuts)[1:]
        parts = (part_of(text, own, lower=False) if len(cuts) > 1 else text for own in stretches)
        found = ((self._spans(part, with_confidence=False), part) for part in parts)
        return as_prediction(found, len(sentences_of(documents)))

    def save(self, path: str | Path) -> None:
        """Write one file with all that tagging needs."""
        write_model(self.content | {"validation": self.validation}, Path(path).expanduser())

    def _spans(self, text: FlatText, with_confidence: bool) -> Spans:
        # Threads gain nothing on these small matrices, and on some CPUs their number changes the
        # rounding, so that a worker's confidences would differ from ours.
        with nullcontext() if self.uses_all_cores else thread_pools().limit(limits=1):
            return self.finder.spans(text, with_confidence)

    def _tag_texts(self, texts: list[str]) -> list[Entities]:
        results = list(map(Entities, texts))
        pieces = ((r, *piece) for r in results for piece in passages(r.source, PASSAGE_CHARACTERS))
        for group in batches(pieces, lambda piece: len(piece[2]), 10 * self.batch_tokens):
            self._tag_passages(group)
        return results

    def _tag_passages(self, pieces: list[tuple[Entities, int, str]]) -> None:
        results, offsets, texts = zip(*pieces, strict=True)
        text, token_start, token_end = self.finder.segment(texts)
        if not len(text.word):
            return
        spans = self._spans(text, with_confidence=True)
        piece = text.document[spans.start]
        offset = np.array(offsets)[piece]
        start, end = offset + token_start[spans.start], offset + token_end[spans.end - 1]
        starts, ends = start.tolist(), end.tolist()
        sources = (results[index].source for index in piece.tolist())
        names = map(getitem, sources, map(slice, starts, ends))
        rows = zip(
            starts, ends, names, spans.label, spans.confidence.round(4).tolist(), strict=True
        )
        entities = map(tuple.__new__, repeat(TextEntity), rows)  # spares a Python call for each
        for result, count in zip(results, np.bincount(piece).tolist(), strict=False):
            result.extend(islice(entities, count))


def load(path: str | Path | None = None) -> TextTagger:
    """The model that `nerlab train` saved at `path`, or else the bundled one."""
    path = BUNDLED if path is None else Path(path).expanduser()
    try:
        return TextTagger(read_model(path))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a model that this nerlab knows ({error!r})") from None
