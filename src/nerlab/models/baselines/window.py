"""Classifying each token from the word vectors in a window around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nerlab.assignment.shapes import word_shape
from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.decoding.transitions import legal_transitions
from nerlab.errors import InputError
from nerlab.features.keys import Table, find_rows, text_keys
from nerlab.features.surroundings import neighbours
from nerlab.features.word_columns import case_of
from nerlab.models.chain import ChainModel, numbered_tags
from nerlab.resources.vectors import DEFAULT_VECTORS, Vectors, load_vectors, vector_rows

CHUNK_TOKENS = 16_384  # windows are made for this many tokens at a time, to spare memory


class WindowSettings(NamedTuple):
    """What the classifier sees, and how it learns."""

    window: int = 2  # words on each side
    hidden: int = 256  # units; with none, the network is exactly logistic regression
    case: bool = True  # also show each word's case, which lower-cased vectors have lost
    one_against_rest: bool = False  # a yes-or-no classifier for each tag, in place of one softmax
    epochs: int = 6
    learning_rate: float = 0.005
    alpha: float = 0.03  # the L2 penalty


def vector_table(vectors: Vectors) -> Table:
    """Index the vectors by their lower-cased words' keys; a last row of zeros is for others."""
    rows = vector_rows(vectors)
    keys, kept = np.unique(text_keys(rows), return_index=True)
    table = vectors.table[np.array(list(rows.values()), int)[kept]]
    return {"keys": keys, "vectors": np.pad(table, [(0, 1), (0, 0)]).astype(np.float16)}


def make_windows(text: FlatText, vectors: Table, window: int, case: bool) -> tuple[Array, Array]:
    """Return a row of numbers for each distinct word, and each token's rows, (tokens, 2w + 1)."""
    row = find_rows(vectors["keys"], text_keys(map(str.lower, text.words)))
    parts = [vectors["vectors"][row], row[:, None] < 0]
    if case:
        parts.append(np.eye(5)[[case_of(word_shape(word)) for word in text.words]])
    table = np.pad(np.hstack(parts, dtype=np.float32), [(0, 1), (0, 1)])
    table[-1, -1] = 1  # a last row and column, for what lies beyond the sentence
    word, offsets = np.append(text.word, -1), range(-window, window + 1)
    return table, np.stack([word[neighbours(text, offset)] for offset in offsets], axis=1)


@dataclass
class WindowWeights(Chain):
    """Each layer's weights with its bias as a last row, and the settings that tagging needs."""

    layers: list[Array]
    window: int = 2
    case: bool = True
    one_against_rest: bool = False


@dataclass(kw_only=True)
class WindowClassifier(ChainModel[WindowWeights]):
    """An MLP that learns nothing of tag sequences; Viterbi only keeps it from impossible ones."""

    vectors: str = DEFAULT_VECTORS
    settings: WindowSettings = WindowSettings()
    state_type = WindowWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Run Adam on shuffled tokens, and average the weights over the last epoch's chunks."""
        from sklearn.neural_network import MLPClassifier  # tagging needs only NumPy

        self.resources = self.resources or vector_table(load_vectors(self.vectors))
        window, hidden, case, one_against_rest, epochs, rate, alpha = self.settings
        table, windows = make_windows(flatten(train), self.resources, window, case)
        tags, truth = numbered_tags(train, "BIO")
        if len(tags) < 2:
            raise InputError("a classifier needs at least two different tags to learn from")
        rng, snapshots = np.random.RandomState(self.seed), []
        batch = int(np.clip(len(truth) // 200, 1, 512))  # a small corpus needs its updates too
        network = MLPClassifier(
            [hidden] if hidden else [], alpha=alpha, batch_size=batch, learning_rate_init=rate
        ).set_params(random_state=rng, shuffle=False)
        targets = np.eye(len(tags), dtype=np.int8)[truth] if one_against_rest else truth
        for epoch in range(epochs):
            for part in np.array_split(rng.permutation(len(truth)), len(truth) // CHUNK_TOKENS + 1):
                inputs = table[windows[part]].reshape(len(part), -1)
                network.partial_fit(inputs, targets[part], classes=np.arange(len(tags)))
                if epoch == epochs - 1:
                    pairs = zip(network.coefs_, network.intercepts_, strict=True)
                    snapshots.append([np.vstack(pair) for pair in pairs])
        layers = [np.mean(layer, axis=0) for layer in zip(*snapshots, strict=True)]
        transitions = legal_transitions(tags, "BIO")
        self.state_ = WindowWeights(tags, transitions, layers, window, case, one_against_rest)

    def scores(self, text: FlatText) -> Array:
        state, parts = self.state_, []
        table, windows = make_windows(text, self.resources, state.window, state.case)
        for part in np.array_split(windows, len(windows) // CHUNK_TOKENS + 1):
            values = table[part].reshape(len(part), part.shape[1] * table.shape[1])
            for depth, layer in enumerate(state.layers):
                values = (np.maximum(values, 0) if depth else values) @ layer[:-1] + layer[-1]
            parts.append(values)
        scores = np.vstack(parts)
        if state.one_against_rest:
            return np.asarray(-np.logaddexp(0, -scores))  # each classifier's own log probability
        # With two tags scikit-learn has one output, the second's; the first's is zero.
        return np.pad(scores, [(0, 0), (len(state.tags) - scores.shape[1], 0)])


@dataclass(kw_only=True)
class WindowRegression(WindowClassifier):
    """The same with no hidden layer, which is logistic regression."""

    settings: WindowSettings = WindowSettings(hidden=0)
