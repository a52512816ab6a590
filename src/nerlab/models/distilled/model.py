"""The student: its stored weights, and the NumPy implementation of its layers."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.decoding.transitions import within_sentences
from nerlab.features.keys import find_rows
from nerlab.features.templates import TokenFeatures
from nerlab.models.chain import ChainModel, numbered_tags
from nerlab.models.distilled.inputs import NUMBERED_ROWS, USED_AFFIXES, read_inputs
from nerlab.models.distilled.layers import NARROW, layer_shapes, tag_scores
from nerlab.models.embedding_sum import embedding_sum
from nerlab.models.model_file import bundled_model
from nerlab.resources.vectors import DEFAULT_VECTORS, load_vectors

ROWS = 32  # BLAS multiplies a matrix this small at once, without copying it or waking threads
GROUPS = 16  # of those, whose inputs stay in the processor's cache until they are multiplied
FEW_ITEMS = 400  # for these, NumPy is done before compiled code has loaded


def pack_codes(codes: Array) -> Array:
    """Quantise numbers from -1 to 1 to sixteen levels, two to a byte."""
    levels = np.rint((codes + 1) * 7.5).astype(np.uint8)
    return np.asarray(levels[:, 0::2] << 4 | levels[:, 1::2])


def unpack_codes(packed: Array) -> Array:
    """Undo `pack_codes`, to the nearest level."""
    levels = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(packed), -1)
    return levels / np.float32(7.5) - 1


@dataclass
class StudentWeights(Chain):
    """The trained network, which is also the NumPy `Backend` that runs it."""

    spellings: Array  # the sorted keys of those that have a row in the table
    table: Array  # embeddings of shape (rows, NARROW), as bytes
    codes: Array  # for each of the lexicon's words, packed
    weights: dict[str, Array]  # by layer
    biases: dict[str, Array]

    def __post_init__(self) -> None:
        """Refuse a table of the wrong size, since machine code checks no index."""
        shapes = {name: weights.shape for name, weights in self.weights.items()}
        rows = NUMBERED_ROWS + len(self.spellings)
        if self.table.shape != (rows, NARROW) or shapes != layer_shapes(len(self.tags)):
            raise ValueError("the weights do not fit the network")

    def embedding_sum(self, rows: Array, totals: Array) -> Array:
        """Add the listed embeddings, which are whole numbers; later layers undo their scale."""
        if len(rows) <= FEW_ITEMS:
            table = self.table
            return np.asarray(totals + (table[rows] * (rows >= 0)[..., None]).sum(1, np.float32))
        embedding_sum(rows, self.table, totals)
        return totals

    def take(self, states: Array, items: Array) -> Array:
        return states.take(items, axis=0)

    def layer(self, name: str, states: Array, positions: Array) -> Array:
        weights, bias = self.weights[name], self.biases[name]
        filled = np.concatenate(
            [positions, np.zeros((-len(positions) % ROWS, positions.shape[1]), int)]
        )
        groups = filled.reshape(-1, ROWS, positions.shape[1])
        result = np.empty((len(groups), ROWS, len(bias)), np.float32)
        for start in range(0, len(groups), GROUPS):
            joined = states.take(groups[start : start + GROUPS], axis=0)
            block = result[start : start + GROUPS]
            np.matmul(joined.reshape(-1, ROWS, len(weights)), weights, out=block)
            block += bias
            np.maximum(block, 0, out=block)
        return result.reshape(-1, len(bias))[: len(positions)]

    def linear(self, name: str, states: Array) -> Array:
        result = states @ self.weights[name]
        result += self.biases[name]
        return np.asarray(result)


class Example(NamedTuple):
    """A document, and the probability of each tag at each of its tokens, (tokens, tags)."""

    document: Document
    targets: Array


class DistillationConfig(NamedTuple):
    """How the student is trained."""

    epochs: int = 5
    gold_repeats: int = 4  # in each epoch; the teacher's examples are read once
    batch_tokens: int = 2000
    rate: float = 0.004
    decay: float = 0.05
    dropout: float = 0.05
    row_dropout: float = 0.1
    word_dropout: float = 0.2
    min_count: int = 3  # of a spelling, for a row of its own
    # The shares of documents that are varied, anew in each epoch:
    lowered: float = 0.15
    with_typos: float = 0.2
    swapped: float = 0.1
    scattered: float = 0.2  # read a sentence at a time, as users often give them


@dataclass(kw_only=True)
class Student(ChainModel[StudentWeights]):
    """A small network that learns from true labels and from a teacher's, with PyTorch."""

    teacher_examples: list[Example] = field(default_factory=list, repr=False)
    teacher_tags: list[str] = field(default_factory=list)  # the columns of their targets
    vectors: str = DEFAULT_VECTORS
    config: DistillationConfig = DistillationConfig()
    state_type = StudentWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        from nerlab.models.distilled.trainer import train_student

        self.resources = self.resources or bundled_model().resources
        tags = self.teacher_tags or numbered_tags(train, "BIOES")[0]
        inputs = train, self.teacher_examples, tags, self.resources, load_vectors(self.vectors)
        # One network reads text with and without capitals, with a calibration for each.
        self.state_ = self.caseless_state_ = train_student(*inputs, self.config, self.seed)

    def scores(self, text: FlatText) -> Array:
        return self.score_features(TokenFeatures(text, self.resources, USED_AFFIXES))

    def score_features(self, features: TokenFeatures) -> Array:
        """Return the scores for features that are at hand, as when several models share them."""
        state, keys = self.state_, self.resources["words"]["keys"]
        rows = np.append(find_rows(keys, features.words["lower"]), -1)
        codes = unpack_codes(state.codes.take(rows, axis=0, mode="wrap"))
        scores = tag_scores(read_inputs(features, state.spellings), codes, state)
        return within_sentences(scores, state.tags, features.text.bounds)
