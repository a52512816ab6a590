"""The network as it is usually written: one padded length, batches of 32, and `fit`."""

import time

import keras
import numpy as np
from keras import layers

from nerlab import Sentence
from nerlab.assignment.rnn_inputs import number_labels, number_symbols, pad_ids, plain_words
from nerlab.assignment.rnn_network import Architecture
from nerlab.corpus.schemes import entities_to_tags


def plain_epoch_seconds(train: list[Sentence], shape: Architecture, batches: int) -> float:
    """The time of an epoch, from the median of some batches, which all have the same shape.

    Callbacks do the timing, so compiling and any idling after the last batch are left out.
    """
    words = [plain_words(sentence) for sentence in train]
    tags = [entities_to_tags(sentence.entities, len(sentence.words)) for sentence in train]
    ids, labels = number_symbols(w for sentence in words for w in sentence), number_labels(tags)
    x, y = pad_ids(words, ids, 0), pad_ids(tags, labels, 0)
    network = keras.Sequential(
        [
            keras.Input(x.shape[1:], dtype="int32"),
            layers.Embedding(len(ids) + 2, 50),
            layers.Bidirectional(getattr(layers, shape.cell)(shape.units, return_sequences=True)),
            layers.TimeDistributed(layers.Dense(shape.dense, activation="relu")),
            layers.TimeDistributed(layers.Dense(len(labels), activation="softmax")),
        ]
    )
    network.compile("adam", "sparse_categorical_crossentropy")
    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
    )
    network.fit(x[: 32 * batches], y[: 32 * batches], batch_size=32, callbacks=[clock], verbose=0)
    return float(np.median(np.diff(ends))) * len(x) / 32
