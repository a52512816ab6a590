"""Models that score each tag at each token, and leave the choice to one shared Viterbi."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText, flatten, number_distinct
from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Array, Document, Prediction, sentences_of
from nerlab.models.viterbi import viterbi


def numbered_tags(documents: list[Document], scheme: str) -> tuple[list[str], Array]:
    """The distinct tags, and each token's number among them."""
    tagged = (entities_to_tags(s.entities, len(s.words), scheme) for s in sentences_of(documents))
    return number_distinct(tag for sentence in tagged for tag in sentence)


@dataclass
class ChainTagger(ABC):
    """`learned` has its "tags", the "transitions" between them, and what `scores` needs."""

    learned: dict[str, Any] = field(default_factory=dict, repr=False, kw_only=True)

    def number_tags(self, train: list[Document], scheme: str = "BIO") -> Array:
        """Start learning afresh: list the tags, with free transitions, and number every token's."""
        tags, numbers = numbered_tags(train, scheme)
        self.learned = {"tags": tags, "transitions": np.zeros((len(tags), len(tags)))}
        return numbers

    @abstractmethod
    def scores(self, text: FlatText) -> Array:
        """How well each tag suits each token, on a log scale: (tokens, tags)."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        text = flatten(documents)
        path = viterbi(self.scores(text), self.learned["transitions"], text.bounds)
        tags = np.array(self.learned["tags"], object)[path].tolist()
        bounds = accumulate((len(s.words) for s in sentences_of(documents)), initial=0)
        return [tags_to_entities(tags[start:end]) for start, end in pairwise(bounds)]
