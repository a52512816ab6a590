"""The Keras network: Embedding, recurrent layers, and TimeDistributed Dense layers."""

import warnings
from typing import NamedTuple

import keras
from keras import layers, ops

from nerlab.assignment.rnn_inputs import PADDING
from nerlab.corpus.types import Array

CELLS = {"SimpleRNN": layers.SimpleRNN, "GRU": layers.GRU, "LSTM": layers.LSTM}


class Architecture(NamedTuple):
    """The choices that give a network its shape."""

    cell: str = "LSTM"
    units: int = 64  # in each direction
    dense: int = 64
    depth: int = 1  # the number of recurrent layers
    bidirectional: bool = True
    train_embeddings: bool = True  # False freezes the word vectors as they start
    dropout: float = 0.15


def build_network(
    shape: Architecture, word_table: Array, extra_sizes: dict[str, int], label_count: int
) -> keras.Model:
    """Map ids of shape (sentences, tokens) to probabilities (sentences, tokens, labels)."""
    inputs = {
        name: keras.Input((None,), dtype="int32", name=name) for name in ["words", *extra_sizes]
    }
    embedding = layers.Embedding(
        *word_table.shape, weights=[word_table], trainable=shape.train_embeddings, name="vectors"
    )
    states = layers.Dropout(0.1, noise_shape=(None, None, 1))(embedding(inputs["words"]))  # words
    states = layers.Dropout(shape.dropout)(states)
    for name, size in extra_sizes.items():
        states = layers.Concatenate()([states, layers.Embedding(size, 16)(inputs[name])])

    # Newer Keras warns that the mask ends at a recurrent layer, so we hand it to each ourselves.
    warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
    is_token = ops.not_equal(inputs["words"], PADDING)
    for _ in range(shape.depth):
        recurrent = CELLS[shape.cell](shape.units, return_sequences=True)
        if shape.bidirectional:
            recurrent = layers.Bidirectional(recurrent)
        states = layers.Dropout(shape.dropout)(recurrent(states, mask=is_token))

    # TimeDistributed loops over the steps in Python, and needs to know how many there are. So we
    # show it the whole sentence as one step: every token still gets the same Dense layers.
    one_step = ops.expand_dims(states, 1)
    hidden = layers.TimeDistributed(layers.Dense(shape.dense, activation="relu"))(one_step)
    scores = layers.TimeDistributed(layers.Dense(label_count))(hidden)
    return keras.Model(inputs, layers.Activation("softmax")(ops.squeeze(scores, 1)))
