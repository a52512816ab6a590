"""Tagging with the student."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows
from nerlab.features.templates import Evidence, Lexicon
from nerlab.models.bioes import within_sentences
from nerlab.models.chain import ChainTagger
from nerlab.models.rows import add_rows
from nerlab.student.inputs import NUMBERED_ROWS, USED_AFFIXES, read_inputs
from nerlab.student.layers import NARROW, layer_shapes, tag_scores

ROWS = 32  # BLAS multiplies a matrix this small at once, without copying it or waking threads
GROUPS = 16  # of those, whose inputs stay in the processor's cache until they are multiplied
FEW_ITEMS = 400  # for these, NumPy is done before compiled code has loaded


def pack_codes(codes: Array) -> Array:
    """Numbers from -1 to 1 as sixteen levels, two to a byte."""
    levels = np.rint((codes + 1) * 7.5).astype(np.uint8)
    return np.asarray(levels[:, 0::2] << 4 | levels[:, 1::2])


def unpack_codes(packed: Array) -> Array:
    levels = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(packed), -1)
    return levels / np.float32(7.5) - 1


@dataclass
class Student(ChainTagger):
    lexicon: Lexicon

    def __post_init__(self) -> None:
        """Machine code checks no index, so a table of the wrong size must never reach it."""
        learned, shapes = self.learned, layer_shapes(len(self.learned["tags"]))
        fitting = (
            learned["table"].shape == (NUMBERED_ROWS + len(learned["spellings"]), NARROW)
            and {name: weights.shape for name, weights in learned["weights"].items()} == shapes
            and len(learned["codes"]) == len(self.lexicon["words"]["keys"]) + 1
        )
        if not fitting:
            raise ValueError("the weights do not fit the network")

    def scores(self, text: FlatText) -> Array:
        return self.read(Evidence(text, self.lexicon, USED_AFFIXES))

    def read(self, evidence: Evidence) -> Array:
        """The scores for evidence that is at hand, as when several models share it."""
        rows = find_rows(self.lexicon["words"]["keys"], evidence.words["lower"])
        codes = unpack_codes(self.learned["codes"].take(np.append(rows, -1), axis=0))
        scores = tag_scores(read_inputs(evidence, self.learned["spellings"]), codes, self)
        return within_sentences(scores, self.learned["tags"], evidence.text.bounds)

    def add_rows(self, rows: Array, totals: Array) -> Array:
        """The table holds whole numbers; the layers that read their sums undo its scale."""
        if len(rows) <= FEW_ITEMS:
            table = self.learned["table"]
            return np.asarray(totals + (table[rows] * (rows >= 0)[..., None]).sum(1, np.float32))
        add_rows(rows, self.learned["table"], totals)
        return totals

    def take(self, states: Array, items: Array) -> Array:
        return states.take(items, axis=0)

    def layer(self, name: str, states: Array, places: Array) -> Array:
        weights, bias = self.learned["weights"][name], self.learned["biases"][name]
        filled = np.concatenate([places, np.zeros((-len(places) % ROWS, places.shape[1]), int)])
        groups = filled.reshape(-1, ROWS, places.shape[1])
        result = np.empty((len(groups), ROWS, len(bias)), np.float32)
        for start in range(0, len(groups), GROUPS):
            joined = states.take(groups[start : start + GROUPS], axis=0)
            block = result[start : start + GROUPS]
            np.matmul(joined.reshape(-1, ROWS, len(weights)), weights, out=block)
            block += bias
            np.maximum(block, 0, out=block)
        return result.reshape(-1, len(bias))[: len(places)]

    def linear(self, name: str, states: Array) -> Any:
        result = states @ self.learned["weights"][name]
        result += self.learned["biases"][name]
        return result
