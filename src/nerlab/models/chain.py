"""Models that score each tag at each token, and leave the choice to one shared Viterbi."""

from abc import abstractmethod
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from nerlab.corpus.flat import FlatText, flatten, number_distinct, part_of
from nerlab.corpus.not_names import NAME_TYPE, not_names
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Document, sentences_of
from nerlab.decoding.calibration import Calibration, calibrate
from nerlab.decoding.decoding import Chain, Decoding, Lattice
from nerlab.decoding.spans import Spans, as_prediction, true_spans
from nerlab.evaluation.counts import span_scores
from nerlab.features.casing import caseless_tokens, lower_cased
from nerlab.models.base import Model, Scores, state_dict

CALIBRATION_SCORES = 5_000_000  # tokens times tags; more would cost memory, and change little
RULED_OUT = -1000.0
State = TypeVar("State", bound=Chain)


def numbered_tags(documents: list[Document], scheme: str) -> tuple[list[str], Array]:
    """Return the distinct tags, and each token's number among them."""
    tagged = (entities_to_tags(s.entities, len(s.words), scheme) for s in sentences_of(documents))
    return number_distinct(tag for sentence in tagged for tag in sentence)


@cache
def name_penalties(tags: tuple[str, ...]) -> Array:
    """Return the scores that rule out the tags of persons, places and the like."""
    return np.array([RULED_OUT * bool(NAME_TYPE.match(tag[2:])) for tag in tags], np.float32)


def first_tokens(documents: list[Document], limit: int) -> list[Document]:
    """Keep the sentences that begin within the first `limit` tokens."""
    kept: list[Document] = []
    for document in documents:
        kept.append([])
        for sentence in document:
            if limit <= 0:
                return kept
            kept[-1].append(sentence)
            limit -= len(sentence.words)
    return kept


@dataclass(kw_only=True)
class ChainModel(Model, Generic[State]):
    """A subclass names its `state_type`, sets `state_` in `fit`, and gives `scores`.

    It may also set `caseless_state_`, for the sentences whose capitals mean nothing.
    """

    state_type: ClassVar[type[Any]]
    state_: State = field(init=False, repr=False)
    caseless_state_: State | None = field(default=None, init=False, repr=False)
    calibrations_: dict[str, Calibration] = field(default_factory=dict, init=False, repr=False)

    @abstractmethod
    def scores(self, text: FlatText) -> Array:
        """Return how well each tag suits each token, on a log scale, of shape (tokens, tags)."""

    def lattice(self, text: FlatText) -> Lattice:
        """Return the scores of the tokens that could be in an entity: by default, of all."""
        return Lattice.whole(self.scores(text), text.bounds)

    @property
    def labels(self) -> list[str]:
        return sorted({tag[2:] for tag in self.state_.tags} - {""})

    @property
    def tag_count(self) -> int:
        return len(self.state_.tags)

    def by_casing(self) -> dict[str, Self]:
        """Return the model for "cased" text, and the one for "caseless" text if there is one."""
        if self.caseless_state_ is None:
            return {"cased": self}
        caseless = copy(self)
        caseless.state_ = self.caseless_state_
        return {"cased": self, "caseless": caseless}

    def decode(self, text: FlatText, outside: Array | None = None) -> Decoding:
        """Find the best tags, with no person, place or the like at the tokens flagged `outside`."""
        lattice = self.lattice(text)
        if outside is not None and np.count_nonzero(outside):
            lattice.scores[outside[lattice.tokens]] += name_penalties(tuple(self.state_.tags))
        return Decoding(self.state_, lattice)

    def spans(self, text: FlatText, raw: bool) -> Spans:
        outside = not_names(text) if raw else None
        if self.caseless_state_ is None:
            return self.judged(self.decode(text, outside), text, "cased", raw)
        models, parts = self.by_casing(), []
        caseless = caseless_tokens(text, self.resources["words"])
        for casing, chosen in (("cased", ~caseless), ("caseless", caseless)):
            if len(tokens := np.flatnonzero(chosen)):
                part = part_of(text, tokens, lower=casing == "caseless")
                decoding = models[casing].decode(part, None if outside is None else outside[tokens])
                found = self.judged(decoding, part, casing, raw)
                parts.append(
                    found._replace(start=tokens[found.start], end=tokens[found.end - 1] + 1)
                )
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return Spans(*columns).only(np.argsort(columns[0], kind="stable"))

    def judged(
        self, decoding: Decoding, text: FlatText, casing: str, with_confidence: bool
    ) -> Spans:
        """Return the decoded entities, with their confidence if that is wanted."""
        if not (with_confidence and len(decoding.start)):
            return decoding.spans()
        confidence = self.calibrations_.get(casing, Calibration()).confidence(decoding, text)
        return Spans(decoding.start, decoding.end, decoding.label, confidence)

    def validate(self, valid: list[Document]) -> Scores | None:
        if not valid:
            return None
        sample = first_tokens(valid, CALIBRATION_SCORES // self.tag_count)
        for casing, model in self.by_casing().items():
            text = flatten(lower_cased(sample) if casing == "caseless" else sample)
            decoding = model.decode(text)
            self.calibrations_[casing] = calibrate(decoding, true_spans(sample))
        if self.caseless_state_ or sample != valid:
            return span_scores(valid, self.predict(valid))
        return span_scores(
            valid, as_prediction([(decoding.spans(), text)], len(sentences_of(valid)))
        )

    def to_stored(self) -> dict[str, Any]:
        return {
            casing: state_dict(model.state_)
            | {"calibration": self.calibrations_.get(casing, Calibration())}
            for casing, model in self.by_casing().items()
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any], resources: dict[str, Any]) -> Self:
        model, states = cls(resources=resources), {}
        for casing, members in stored.items():
            model.calibrations_[casing] = Calibration(*members["calibration"])
            states[casing] = cls.state_type(
                **{n: m for n, m in members.items() if n != "calibration"}
            )
        model.state_, model.caseless_state_ = states["cased"], states.get("caseless")
        return model
