"""From a model's scores to entities and their probabilities, for all sentences at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Array, Entity
from nerlab.decoding.forward_backward import span_probabilities
from nerlab.decoding.spans import Spans
from nerlab.decoding.viterbi import viterbi
from nerlab.errors import InputError


@dataclass
class Chain:
    """A linear chain's tags, and the score of each transition, of shape (tags, next tags)."""

    tags: list[str]
    transitions: Array

    def best_path(self, scores: Array, bounds: Array) -> Array:
        """Run Viterbi, once the shapes are known to fit: machine code checks no index."""
        if not self.transitions.shape == (len(self.tags), scores.shape[1]) == (len(self.tags),) * 2:
            raise InputError("this model's weights do not fit its tags")
        return viterbi(scores, self.transitions, bounds)


@cache
def joining_pairs(tags: tuple[str, ...]) -> Array:
    """Tell, in an array (tags, next tags), whether the two tokens belong to one entity."""
    return np.array(
        [[tags_to_entities([a, b]) == [Entity(0, 2, a[2:])] for b in tags] for a in tags]
    )


def log_odds(probability: Array) -> Array:
    """Turn probabilities into log odds, which stay finite at 0 and 1."""
    return np.asarray(np.log(probability + 1e-9) - np.log(np.abs(1 - probability) + 1e-9))


class Decoding:
    """A model's best tags for a text, and the entities that they spell."""

    def __init__(self, chain: Chain, scores: Array, bounds: Array) -> None:
        tags, self.transitions = chain.tags, chain.transitions
        self.scores, self.bounds = scores, bounds
        self.path = path = chain.best_path(scores, bounds)
        labels = np.array([tag[2:] for tag in tags], object)
        inside = (labels != "")[path]
        joined = np.zeros(len(path) + 1, bool)  # to the token before
        joined[1:-1] = joining_pairs(tuple(tags))[path[:-1], path[1:]]
        joined[self.bounds] = False
        self.start = np.flatnonzero(inside & ~joined[:-1])
        self.end = np.flatnonzero(inside & ~joined[1:]) + 1
        self.label = labels[path[self.start]]

    def spans(self) -> Spans:
        """Return the entities, with no confidence worked out."""
        return Spans(self.start, self.end, self.label, np.zeros(len(self.start)))

    def log_odds(self, temperature: float) -> Array:
        """Return the log odds of each entity's tags, with all scores divided by `temperature`."""
        lengths = np.diff(self.bounds)
        needed = np.diff(np.searchsorted(self.start, self.bounds)) > 0  # sentences with an entity
        tokens = np.flatnonzero(np.repeat(needed, lengths))
        start = np.searchsorted(tokens, self.start)
        probability = span_probabilities(
            self.scores.take(tokens, axis=0) / np.float32(temperature),
            self.transitions / temperature,
            np.append(0, lengths[needed].cumsum()),
            self.path[tokens],
            start,
            start + self.end - self.start,
        )
        return log_odds(probability)
