"""From a model's scores to entities and their probabilities, for all sentences at once."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Array, Entity
from nerlab.decoding.forward_backward import span_probabilities
from nerlab.decoding.packing import pack
from nerlab.decoding.spans import Spans
from nerlab.decoding.viterbi import viterbi


@dataclass
class Chain:
    """A linear chain's tags, and the score of each transition, of shape (tags, next tags)."""

    tags: list[str]
    transitions: Array

    def best_path(self, scores: Array, bounds: Array) -> Array:
        """Return each token's best tag, from scores of shape (tokens, tags)."""
        return viterbi(scores, self.transitions, pack(bounds, len(self.tags)))


class Lattice(NamedTuple):
    """The tokens to decode, their tag scores, and the bounds of their unbroken stretches.

    Any other token is surely outside all entities.
    """

    tokens: Array
    scores: Array
    bounds: Array

    @classmethod
    def whole(cls, scores: Array, bounds: Array) -> "Lattice":
        """Return the lattice of all tokens, with a stretch for each sentence."""
        return cls(np.arange(len(scores)), scores, bounds)


@cache
def tag_facts(tags: tuple[str, ...]) -> tuple[Array, Array, Array]:
    """Return each tag's type, whether it has one, and whether a pair of tags is in one entity."""
    labels = np.array([tag[2:] for tag in tags], object)
    joins = [[tags_to_entities([a, b]) == [Entity(0, 2, a[2:])] for b in tags] for a in tags]
    return labels, labels != "", np.array(joins)


def log_odds(probability: Array) -> Array:
    """Turn probabilities into log odds, which stay finite at 0 and 1."""
    return np.asarray(np.log(probability + 1e-9) - np.log(np.abs(1 - probability) + 1e-9))


class Decoding:
    """A model's best tags for a text, and the entities that they spell."""

    def __init__(self, chain: Chain, lattice: Lattice) -> None:
        self.transitions, self.scores = chain.transitions, lattice.scores
        self.packing = pack(lattice.bounds, len(chain.tags))
        self.path = path = viterbi(self.scores, self.transitions, self.packing)
        labels, has_label, joins = tag_facts(tuple(chain.tags))
        inside, is_edge = has_label[path], np.ones(len(path) + 1, bool)  # before each token
        is_edge[1:-1] = ~joins[path[:-1], path[1:]]
        is_edge[lattice.bounds] = True
        [self.first], [self.last] = (
            (inside & is_edge[:-1]).nonzero(),
            (inside & is_edge[1:]).nonzero(),
        )
        self.start, self.end = lattice.tokens[self.first], lattice.tokens[self.last] + 1
        self.label = labels[path[self.first]]

    def spans(self) -> Spans:
        """Return the entities, with no confidence worked out."""
        return Spans(self.start, self.end, self.label, np.zeros(len(self.start)))

    def log_odds(self, temperature: float) -> Array:
        """Return the log odds of each entity's tags, with all scores divided by `temperature`."""
        scores, transitions = self.scores / np.float32(temperature), self.transitions / temperature
        spans = self.path, self.first, self.last + 1
        return log_odds(span_probabilities(scores, transitions, self.packing, *spans))
