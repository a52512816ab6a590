"""A CRF's weights, and scoring with them.

An attribute is a 64-bit key. The keys are kept sorted, each with its few weights that are not zero,
as in a compressed sparse row matrix. A template that reads a single word is scored once for each
distinct word, and not for each token.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerlab.compiling import compiled_after
from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Chain
from nerlab.features.templates import TokenFeatures, template_key, template_parts

BUCKET_BITS = 18  # a key's top bits say where in the sorted keys to look
PACKING_ROWS = 50_000  # at a time, so that no copy of the whole table is made


@compiled_after(800_000)
def add_weights(scores: Array, wanted: Array, index: tuple[Array, ...]) -> None:
    """Add to each row of `scores` the weights of that row's key, if the model has it."""
    buckets, keys, starts, tags, weights = index
    rows, positions = np.empty(len(wanted), np.uint32), np.empty(len(wanted), np.uint32)
    found = 0
    for row in range(len(wanted)):  # written with few branches, which could not be predicted
        key = wanted[row]
        position = buckets[(key >> 64 - BUCKET_BITS) + (1 << BUCKET_BITS - 1)]
        position += np.uint32(keys[position] < key)
        position += np.uint32(keys[position] < key)
        while keys[position] < key:
            position += np.uint32(1)
        rows[found], positions[found] = row, position
        found += keys[position] == key
    for hit in range(found):
        target, first, last = (
            rows[hit],
            starts[positions[hit]],
            starts[positions[hit] + np.uint32(1)],
        )
        if last - first == scores.shape[1]:
            for tag in range(last - first):
                scores[target, tag] += weights[first + tag]
        else:
            for w in range(first, last):
                scores[target, tags[w]] += weights[w]


def pack_weights(keys: Array, states: Array, least: float) -> tuple[Array, Array, Array, Array]:
    """Turn weights (keys, tags) into the four arrays of `CrfWeights`, without the weakest."""
    order, parts = np.argsort(keys), []
    for rows in np.array_split(order, len(order) // PACKING_ROWS + 1):
        block = states[rows]
        block[np.abs(block) <= least] = 0
        # The frequent keys have many weights, and a whole row of them is quicker to add.
        whole = np.count_nonzero(block, axis=1, keepdims=True) > block.shape[1] / 4
        kept = (block != 0) | whole
        counts, tag_numbers = kept.sum(axis=1, dtype=np.uint16), np.nonzero(kept)[1]
        used = counts > 0
        parts.append((keys[rows][used], counts[used], tag_numbers.astype(np.uint16), block[kept]))
    used_keys, counts, tag_numbers, weights = map(np.concatenate, zip(*parts, strict=True))
    return used_keys, counts, tag_numbers, weights


@dataclass
class CrfWeights(Chain):
    """The sorted keys and each one's number of weights; then every weight's tag and value."""

    templates: list[str]
    keys: Array
    weights_per_key: Array
    weight_tags: Array
    weights: Array
    dense_weights: Array | None = None  # of shape (real-valued features, tags), if it reads any

    def __post_init__(self) -> None:
        """Refuse arrays that do not fit together, since machine code checks no index."""
        tags, weights = self.weight_tags, self.weights
        counts, keys = self.weights_per_key, self.keys
        fitting = (
            counts.dtype == tags.dtype == np.uint16
            and counts.shape == keys.shape
            and keys.dtype == np.int64
            and tags.shape == weights.shape == (counts.sum(),)
            and tags.max(initial=0) < len(self.tags)
            and self.transitions.shape == (len(self.tags),) * 2
        )
        if not fitting:
            raise ValueError("the weights do not fit their keys")

    @cached_property
    def index(self) -> tuple[Array, ...]:
        """Return the arrays that `add_weights` searches, with a table of buckets over the keys."""
        keys, counts = self.keys, self.weights_per_key
        bucket = (keys >> 64 - BUCKET_BITS) + (1 << BUCKET_BITS - 1)
        buckets = np.bincount(bucket + 1, minlength=(1 << BUCKET_BITS) + 1).cumsum(dtype=np.uint32)
        starts = np.pad(counts, 1).cumsum(dtype=np.uint32)
        keys = np.append(keys, np.iinfo(np.int64).max)  # has no weights, and ends every search
        return buckets, keys, starts, self.weight_tags, self.weights

    def plus(self, addition: "CrfWeights", least: float) -> "CrfWeights":
        """Add the weights of a model that went on from this one, and may have more tags."""
        keys = np.union1d(self.keys, addition.keys)
        states = np.zeros((len(keys), len(addition.tags)), np.float32)
        for model in (self, addition):
            rows = np.repeat(np.searchsorted(keys, model.keys), model.weights_per_key)
            states[rows, model.weight_tags] += model.weights
        packed = pack_weights(keys, states, least)
        return CrfWeights(addition.tags, addition.transitions, addition.templates, *packed)

    def scores(self, features: TokenFeatures) -> Array:
        """Return tag scores of shape (tokens, tags)."""
        text, tags = features.text, len(self.tags)
        scores = np.zeros((len(text.word), tags), np.float32)
        # What a word adds to a token that reads it at each position. The last row is for none.
        by_position = defaultdict[str, Array](
            lambda: np.zeros((len(text.words) + 1, tags), np.float32)
        )
        for template in self.templates:
            columns, positions = zip(*template_parts(template), strict=True)
            if len(set(positions)) == 1 and features.words.keys() >= set(columns):
                keys = template_key(template, [features.words[column] for column in columns])
                add_weights(by_position[positions[0]], keys, self.index)
            else:
                add_weights(scores, features.keys(template), self.index)
        word = np.append(text.word, -1)
        for position, word_scores in by_position.items():
            scores += word_scores.take(word[features.position(position)], axis=0)
        return scores
