"""The tagger that users hold: raw text or CoNLL documents in, entities out."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.grouping import groups_of
from nerlab.corpus.lines import passages
from nerlab.corpus.marked_text import Entities, TextEntity
from nerlab.corpus.segmenting import PASSAGE_CHARACTERS
from nerlab.corpus.types import Array, Document, Prediction
from nerlab.decoding.spans import Spans, as_prediction, true_spans
from nerlab.errors import InputError
from nerlab.evaluation.comparing import with_answers
from nerlab.inference.addresses import ADDRESS_TYPES, addresses
from nerlab.inference.bulk import map_in_workers
from nerlab.models.base import Model, Scores
from nerlab.models.model_file import (
    BUNDLED,
    content_to_model,
    model_to_content,
    read_model,
    write_model,
)
from nerlab.models.registry import kind_of
from nerlab.threads import one_blas_thread

if TYPE_CHECKING:
    from pandas import DataFrame

Names = str | Path | Mapping[str, str]
Types = str | Iterable[str]
HUB_NAME = re.compile(r"[\w-]+/[\w.-]+(?<!\.model)")
LINE_END = re.compile(r"\r\r?\n|\r")


def text_or_empty(value: object) -> str:
    """Return a text as it is, and a missing value as an empty text; refuse anything else."""
    if isinstance(value, str):
        return value
    from pandas import isna  # slow to load, but a caller with missing values has done so

    if isna(value) is not True:
        raise TypeError(f"expected a text as str, but got {type(value).__name__}")
    return ""


def with_line_ends_of(source: str, found: Entities) -> Entities:
    """Move entities that were found with Unix line ends to their places in the source."""
    line_ends, shifts = [], [0]
    for match in LINE_END.finditer(source):
        line_ends.append(match.start() - shifts[-1])
        shifts.append(shifts[-1] + len(match[0]) - 1)
    moved = Entities(source)
    for entity in found:
        start, end = (at + shifts[bisect_left(line_ends, at)] for at in entity[:2])
        moved.append(TextEntity(start, end, source[start:end], entity.label, entity.confidence))
    return moved


class TextTagger:
    """Call it on a text for that text's entities. `nerlab.load` and `nerlab.train` make one.

    Several threads may share a tagger.
    """

    def __init__(
        self,
        model: Model,
        known_names: Array,
        validation: Scores | None = None,
        names: str = "",
        types: list[str] | None = None,
    ) -> None:
        self.model, self.known_names, self.validation = model, known_names, validation
        self._stored_names, self._names = names, None
        if names:
            from nerlab.inference.user_names import user_names  # with the readers, slow to load

            self._names = user_names(names)
        usual = [label for label in model.labels if label not in model.optional_labels]
        own_labels = self._names.labels - {*usual} if self._names else set()
        self._types, self.labels = types, types or [*usual, *sorted(own_labels)]
        self._model_types, self._own_labels = {*(types or usual)}, sorted(own_labels)
        self._address_types = {*(types or ())} & {*ADDRESS_TYPES} - {*model.labels}

    @property
    def available_types(self) -> list[str]:
        """Return all the types that can be asked for."""
        return list(dict.fromkeys([*self.model.labels, *self._own_labels, *ADDRESS_TYPES]))

    @property
    def has_rules(self) -> bool:
        """Tell whether a list of names or a pattern adds to the model's answers."""
        return bool(self._names or self._address_types)

    def __repr__(self) -> str:
        return f"<nerlab {kind_of(self.model)} tagger for {', '.join(self.labels)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to a worker as a model file's content, without anything that is cached."""
        return content_to_tagger, (self._content(),)

    def __call__(self, text: str) -> Entities:
        """Return the entities of one text, in order."""
        return self._tag_texts([text_or_empty(text)])[0]

    def pipe(self, texts: Iterable[str | None], jobs: int = 1) -> Iterator[Entities]:
        """Give the entities of each text; far quicker than one call each, with the same results.

        `jobs` processes share a large input; -1 is one for each core. A missing text is empty.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts; for one, call the tagger itself")
        groups = groups_of(map(text_or_empty, texts), len, 5 * self.model.batch_tokens)
        for results in map_in_workers(self, TextTagger._tag_texts, groups, jobs):
            yield from results

    def predict(self, documents: list[Document]) -> Prediction:
        """Return the entities of every sentence, in tokens, for what `nerlab.read` returns."""
        with self._threads():
            found = self.model.predict(documents)
        if not self.has_rules:
            return [[e for e in entities if e.label in self._model_types] for entities in found]
        text = flatten(documents)
        spans = self._wanted(text, true_spans(with_answers(documents, found)))
        return as_prediction([(spans, text)], len(found))

    def entity_table(self, texts: Iterable[str | None], jobs: int = 1) -> "DataFrame":
        """Return a row for each entity, indexed by its text's position, or label in a Series."""
        import pandas as pd

        rows, positions = list[TextEntity](), list[int]()
        for position, found in enumerate(self.pipe(texts, jobs)):
            rows += found
            positions += [position] * len(found)
        index = texts.index[positions] if isinstance(texts, pd.Series) else pd.Index(positions)
        return pd.DataFrame(rows, index=index, columns=TextEntity._fields)

    def with_names(self, names: Names) -> "TextTagger":
        """Return a tagger that also has these names: a file's, or a mapping of phrase to type."""
        from nerlab.inference.user_names import read_names, stored_names

        typed = names if isinstance(names, Mapping) else read_names(Path(names).expanduser())
        stored = self._stored_names + stored_names(typed, self.available_types)
        return TextTagger(self.model, self.known_names, self.validation, stored, self._types)

    def with_types(self, types: Types) -> "TextTagger":
        """Return a tagger that gives just these of the `available_types`, in any letter case."""
        asked = [part.strip() for part in (types.split(",") if isinstance(types, str) else types)]
        spelling = {label.lower(): label for label in reversed(self.available_types)}
        if unknown := [repr(label) for label in asked or [""] if label.lower() not in spelling]:
            choice = ", ".join(self.available_types)
            raise InputError(f"this model has no type {', '.join(unknown)}; choose from {choice}")
        chosen = list(dict.fromkeys(spelling[label.lower()] for label in asked))
        return TextTagger(self.model, self.known_names, self.validation, self._stored_names, chosen)

    def save(self, path: str | Path) -> None:
        """Write one file with all that tagging needs."""
        write_model(self._content(), Path(path).expanduser())

    def _content(self) -> dict[str, Any]:
        """Return what a model file holds."""
        own = {"known_names": self.known_names, "validation": self.validation}
        return (
            model_to_content(self.model)
            | own
            | {"user_names": self._stored_names, "types": self._types}
        )

    def _wanted(self, text: FlatText, spans: Spans) -> Spans:
        """Keep the model's spans of the chosen types, and let the rules overrule them."""
        spans = spans.of_types(self._model_types)
        if self._address_types:
            spans = spans.overruled_by(addresses(text, self._address_types))
        return self._names.apply(text, spans).of_types(self.labels) if self._names else spans

    def _threads(self) -> AbstractContextManager[None]:
        """Return the limit on threads under which the model runs."""
        return nullcontext() if self.model.uses_all_cores else one_blas_thread()

    def _tag_texts(self, texts: list[str]) -> list[Entities]:
        """Tag texts of any length, in passages, as if they had Unix line ends."""
        results = [Entities(LINE_END.sub("\n", text) if "\r" in text else text) for text in texts]
        pieces = ((r, *piece) for r in results for piece in passages(r.source, PASSAGE_CHARACTERS))
        for group in groups_of(pieces, lambda piece: len(piece[2]), 10 * self.model.batch_tokens):
            self._tag_passages(group)
        pairs = zip(texts, results, strict=True)
        return [
            found if found.source is text else with_line_ends_of(text, found)
            for text, found in pairs
        ]

    def _tag_passages(self, pieces: list[tuple[Entities, int, str]]) -> None:
        """Add to each piece's result the entities of its passage, which begins at its offset."""
        results, offsets, texts = zip(*pieces, strict=True)
        text, token_start, token_end = self.model.segment(texts)
        if not len(text.word):
            return
        with self._threads():
            spans = self._wanted(text, self.model.spans(text, raw=True))
        piece = text.document[spans.start]
        offset = np.array(offsets)[piece]
        starts, ends = offset + token_start[spans.start], offset + token_end[spans.end - 1]
        columns = piece, starts, ends, spans.label, spans.confidence.round(4)
        for index, start, end, label, confidence in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            found = results[index]
            found.append(TextEntity(start, end, found.source[start:end], label, confidence))


def content_to_tagger(content: dict[str, Any]) -> TextTagger:
    """Rebuild the tagger that a model file's content describes."""
    model, names = content_to_model(content), content.get("user_names", "")
    return TextTagger(
        model, content["known_names"], content.get("validation"), names, content.get("types")
    )


def is_hub_model(path: Path) -> bool:
    """Tell whether this is a Hugging Face model's folder, or a hub name and no mistyped file."""
    if path.exists():
        return (path / "config.json").is_file()
    return bool(HUB_NAME.fullmatch(path.as_posix())) and not path.parent.exists()


def load(
    path: str | Path | None = None, names: Names | None = None, types: Types | None = None
) -> TextTagger:
    """Load a saved model or a Hugging Face one, or else the bundled model.

    `names` overrule the model, and `types` chooses the types to give.
    """
    path = BUNDLED if path is None else Path(path).expanduser()
    if is_hub_model(path):
        from nerlab.models.transformer.hub import HubModel

        tagger = TextTagger(HubModel.open(path.as_posix()), np.zeros(0, np.uint32))
    else:
        try:
            tagger = content_to_tagger(read_model(path))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a model that this nerlab knows ({error!r})") from None
    tagger = tagger if names is None else tagger.with_names(names)
    return tagger if types is None else tagger.with_types(types)
