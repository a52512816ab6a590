"""A CRF's weights as arrays, with each distinct word scored only once."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.templates import Evidence, Lexicon, template_key, template_parts
from nerlab.models.chain import ChainTagger
from nerlab.models.compiling import compiled_after

BUCKET_BITS = 18  # a key's top bits say where in the sorted keys to look


@compiled_after(800_000)
def add_weights(scores: Array, wanted: Array, index: tuple[Array, ...]) -> None:
    """Add to each row of `scores` the weights of that row's key, if the model has it."""
    buckets, keys, starts, tags, weights = index
    rows, places = np.empty(len(wanted), np.uint32), np.empty(len(wanted), np.uint32)
    found = 0
    for row in range(len(wanted)):  # written with few branches, which could not be predicted
        key = wanted[row]
        place = buckets[(key >> 64 - BUCKET_BITS) + (1 << BUCKET_BITS - 1)]
        place += np.uint32(keys[place] < key)
        place += np.uint32(keys[place] < key)
        while keys[place] < key:
            place += np.uint32(1)
        rows[found], places[found] = row, place
        found += keys[place] == key
    for hit in range(found):
        target, first, last = rows[hit], starts[places[hit]], starts[places[hit] + np.uint32(1)]
        if last - first == scores.shape[1]:
            for tag in range(last - first):
                scores[target, tag] += weights[first + tag]
        else:
            for w in range(first, last):
                scores[target, tags[w]] += weights[w]


def pack_weights(keys: Array, states: Array, least: float) -> dict[str, Array]:
    """Weights of (keys, tags) as `CompiledCrf` keeps them, without those of `least` or weaker."""
    order = np.argsort(keys)
    states = states[order]
    states[np.abs(states) <= least] = 0
    # The frequent keys have many weights, and a whole row of them is quicker to add.
    whole = np.count_nonzero(states, axis=1, keepdims=True) > states.shape[1] / 4
    rows, tag_numbers = np.nonzero((states != 0) | whole)
    used, weights_per_key = np.unique(rows, return_counts=True)
    return {
        "keys": keys[order][used],
        "weights_per_key": weights_per_key.astype(np.uint16),
        "weight_tags": tag_numbers.astype(np.uint16),
        "weights": states[rows, tag_numbers],
    }


def summed_weights(models: list[dict[str, Any]], least: float) -> dict[str, Array]:
    """The packed weights of some models as one's. Each model's tags begin the next one's."""
    keys = np.unique(np.concatenate([model["keys"] for model in models]))
    states = np.zeros((len(keys), len(models[-1]["tags"])), np.float32)
    for model in models:
        rows = np.repeat(np.searchsorted(keys, model["keys"]), model["weights_per_key"])
        states[rows, model["weight_tags"]] += model["weights"]
    return pack_weights(keys, states, least)


@dataclass
class CompiledCrf(ChainTagger):
    """Tags with weights in the form that `pack_weights` gives them."""

    lexicon: Lexicon

    def __post_init__(self) -> None:
        """Machine code checks no index, so arrays that do not fit together must never reach it."""
        tags, weights = self.learned["weight_tags"], self.learned["weights"]
        counts, keys = self.learned["weights_per_key"], self.learned["keys"]
        fitting = (
            counts.dtype == tags.dtype == np.uint16
            and (counts.shape, keys.dtype) == (keys.shape, np.int64)
            and tags.shape == weights.shape == (counts.sum(),)
            and tags.max(initial=0) < len(self.learned["tags"])
            and self.learned["transitions"].shape == (len(self.learned["tags"]),) * 2
        )
        if not fitting:
            raise ValueError("the weights do not fit their keys")

    @cached_property
    def index(self) -> tuple[Array, ...]:
        keys, counts = self.learned["keys"], self.learned["weights_per_key"]
        bucket = (keys >> 64 - BUCKET_BITS) + (1 << BUCKET_BITS - 1)
        buckets = np.bincount(bucket + 1, minlength=(1 << BUCKET_BITS) + 1).cumsum(dtype=np.uint32)
        starts = np.pad(counts, 1).cumsum(dtype=np.uint32)
        keys = np.append(keys, np.iinfo(np.int64).max)  # has no weights, and ends every search
        return buckets, keys, starts, self.learned["weight_tags"], self.learned["weights"]

    def scores(self, text: FlatText) -> Array:
        return self.read(Evidence(text, self.lexicon))

    def read(self, evidence: Evidence) -> Array:
        """The scores for evidence that is at hand, as when several models share it."""
        text, tags = evidence.text, len(self.learned["tags"])
        scores = np.zeros((len(text.word), tags), np.float32)
        # What a word adds to a token that looks at it from each place. The last row is for none.
        by_place = defaultdict[str, Array](
            lambda: np.zeros((len(text.words) + 1, tags), np.float32)
        )
        for template in self.learned["templates"]:
            columns, places = zip(*template_parts(template), strict=True)
            if len(set(places)) == 1 and evidence.words.keys() >= set(columns):
                keys = template_key(template, [evidence.words[column] for column in columns])
                add_weights(by_place[places[0]], keys, self.index)
            else:
                add_weights(scores, evidence.keys(template), self.index)
        word = np.append(text.word, -1)
        for place, word_scores in by_place.items():
            scores += word_scores.take(word[evidence.place(place)], axis=0)
        return scores
