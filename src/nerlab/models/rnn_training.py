"""Training a network, one epoch at a time."""

import time
from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf

from nerlab.corpus.types import Array
from nerlab.models.rnn_inputs import PADDING, UNKNOWN
from nerlab.models.updates import Schedule, compiled_step


def train_epochs(
    network: keras.Model, batches: list[tuple[Array, Array]], schedule: Schedule, seed: int
) -> Iterator[dict[str, float]]:
    """Train on (ids, labels) batches, and give each epoch's loss per real token and its time."""
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(reduction="mean_with_sample_weight")

    def loss(ids: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """Padding has weight 0, so its `O` labels count for nothing."""
        is_real = tf.cast(tf.not_equal(ids[:, :, 0], PADDING), "float32")
        return cross_entropy(labels, network(ids, training=True), sample_weight=is_real)

    shapes = tf.TensorSpec(network.input_shape, "int32")
    step = compiled_step(network, loss, shapes, schedule, len(batches))
    rng = np.random.default_rng(seed)
    for _ in range(schedule.epochs):
        losses, sizes, start = [], [], time.perf_counter()
        for index in rng.permutation(len(batches)):
            ids, labels = batches[index][0].copy(), batches[index][1]
            real = ids[:, :, 0] != PADDING
            ids[real & (rng.random(real.shape) < schedule.word_dropout), 0] = UNKNOWN
            losses.append(float(step(ids, labels)))
            sizes.append(real.sum())
        mean_loss = float(np.average(losses, weights=sizes))
        yield {"loss": mean_loss, "seconds": time.perf_counter() - start}
