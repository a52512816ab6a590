"""The one interface of every model."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from nerlab.corpus.flat import FlatText, flatten, group_bounds, part_of
from nerlab.corpus.segmenting import Segmented, segment
from nerlab.corpus.types import Document, Prediction, sentences_of
from nerlab.decoding.spans import Spans, as_prediction

BATCH_SCORES = 800_000  # tokens times tags at a time, which bounds the memory
Scores = dict[str, Any]  # as `span_scores` gives them


def state_dict(state: Any) -> dict[str, Any]:
    """Return a dataclass's fields by name, without copying its arrays."""
    return {member.name: getattr(state, member.name) for member in fields(state)}


@dataclass(kw_only=True)
class Model(ABC):
    """A kind of model. Its fields are its options; what `fit` learns has a name that ends in `_`.

    `resources` are the tables that it knows before training. If they are left empty, `fit` gets
    the kind's usual ones.
    """

    seed: int = 0
    progress: bool = False
    resources: dict[str, Any] = field(default_factory=dict, repr=False)

    by_line: ClassVar[bool] = False  # each line of raw text is a text of its own
    uses_all_cores: ClassVar[bool] = False  # by itself, so that workers would only compete
    max_training_tokens: ClassVar[int] = 2_000_000  # ten times CoNLL-2003
    # Without a validation set, a tenth is held out, and the model is then trained again on all.
    refits: ClassVar[bool] = True
    cross_validates: ClassVar[bool] = False  # then nothing is held out

    @abstractmethod
    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Learn from `train`; `valid` may only be used to choose thresholds."""

    @abstractmethod
    def validate(self, valid: list[Document]) -> Scores | None:
        """Calibrate the confidence on held-out documents, and return the scores there."""

    @abstractmethod
    def spans(self, text: FlatText, raw: bool) -> Spans:
        """Find the entities, in order. Those of `raw` text, which we have cut, get a confidence."""

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """Return the entity types that the model can give."""

    @property
    def optional_labels(self) -> list[str]:
        """Return those of the types that a tagger gives only on request."""
        return []

    @property
    @abstractmethod
    def tag_count(self) -> int:
        """Return the most tags that the model scores for a token."""

    @abstractmethod
    def to_stored(self) -> dict[str, Any]:
        """Return all that was learnt as dicts, lists and arrays, for a model file."""

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: dict[str, Any], resources: dict[str, Any]) -> Self:
        """Rebuild a model from what `to_stored` returned."""

    @property
    def batch_tokens(self) -> int:
        """Return how many tokens to tag at a time."""
        return BATCH_SCORES // max(self.tag_count, 16)

    def segment(self, texts: Sequence[str]) -> Segmented:
        """Cut raw texts into sentences of tokens, in the way that the training data was cut."""
        return segment(texts)

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence, a bounded number of documents at a time."""
        text = flatten(documents)
        openings = group_bounds(text.document)[:-1]
        cuts = openings[np.diff(openings // self.batch_tokens, prepend=-1) > 0]
        stretches = np.split(np.arange(len(text.word)), cuts)[1:]
        parts = (part_of(text, own) if len(cuts) > 1 else text for own in stretches)
        found = ((self.spans(part, raw=False), part) for part in parts)
        return as_prediction(found, len(sentences_of(documents)))

    def note(self, message: str) -> None:
        """Report a step of the training, if progress was asked for."""
        if self.progress:
            print(message, file=sys.stderr, flush=True)
