"""The Keras network: Embedding, a recurrent layer, and TimeDistributed Dense layers."""

from typing import NamedTuple

import keras
from keras import layers, ops

from nerlab.corpus.types import Array
from nerlab.models.recurrent import both_ways
from nerlab.models.rnn_inputs import PADDING

EXTRA_SIZE = 16  # the length of the vectors learnt for each further input


class Architecture(NamedTuple):
    """The choices that give a network its shape."""

    cell: str = "LSTM"  # or "SimpleRNN"
    units: int = 64  # in each direction
    dense: int = 64


def build_network(
    shape: Architecture, word_table: Array, extra_counts: list[int], labels: int, dropout: float
) -> keras.Model:
    """Map ids (sentences, tokens, inputs) to probabilities (sentences, tokens, labels)."""
    ids = keras.Input((None, 1 + len(extra_counts)), dtype="int32")
    words = ids[:, :, 0]

    embedding = layers.Embedding(*word_table.shape, name="words")
    vectors = [layers.Dropout(dropout)(embedding(words))]
    embedding.set_weights([word_table])
    for column, count in enumerate(extra_counts, start=1):
        vectors.append(layers.Embedding(count, EXTRA_SIZE)(ids[:, :, column]))

    # The mask makes both directions step over padding, so a sentence reads the same in any batch.
    states = both_ways(shape.cell, shape.units)(
        ops.concatenate(vectors, axis=-1), mask=ops.not_equal(words, PADDING)
    )

    # TimeDistributed loops over time in Python. Showing it the whole sentence as one step gives
    # every token the same Dense layers, as ever, but in one matrix product.
    hidden = ops.expand_dims(layers.Dropout(dropout / 2)(states), 1)
    hidden = layers.TimeDistributed(layers.Dense(shape.dense, activation="relu"))(hidden)
    scores = layers.TimeDistributed(layers.Dense(labels, activation="softmax"))(hidden)
    return keras.Model(ids, ops.squeeze(scores, 1))
