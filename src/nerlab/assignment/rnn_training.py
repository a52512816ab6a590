"""Training a network with `compile` and `fit`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf


class Schedule(NamedTuple):
    """How long and how fast to train."""

    epochs: int = 6  # at most
    batch_tokens: int = 1536
    learning_rate: float = 0.014  # at the start; it falls to almost zero along a cosine


class ValidationF1(keras.callbacks.Callback):  # type: ignore[misc]
    """After each epoch, logs the entity F1, which Keras's own metrics cannot count."""

    def __init__(self, score: Callable[[], float]) -> None:
        super().__init__()
        self.score = score

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        logs["valid_f1"] = self.score()


def as_dataset(batches: list[Any], seed: int) -> tf.data.Dataset:
    """Serve (inputs, labels, weights) batches of any shape, in a new order in each epoch."""
    shapes = keras.tree.map_structure(lambda a: tf.TensorSpec((None, None), a.dtype), batches[0])
    dataset = tf.data.Dataset.from_generator(lambda: batches, output_signature=shapes)
    options = tf.data.Options()
    options.autotune.enabled = False  # its thread would hold up the end of `fit` by many seconds
    return dataset.cache().shuffle(len(batches), seed).repeat().with_options(options)


def train_network(
    network: keras.Model, batches: list[Any], score: Callable[[], float], plan: Schedule, seed: int
) -> dict[str, list[float]]:
    """Leave the network with its best epoch's weights, and return each epoch's loss and F1."""
    steps = plan.epochs * len(batches)
    rate = keras.optimizers.schedules.CosineDecay(plan.learning_rate, steps, alpha=0.02)
    tf.get_logger().setLevel("ERROR")  # it would warn that we compile many networks
    network.compile(
        optimizer=keras.optimizers.Adam(rate, beta_2=0.99, global_clipnorm=1.0),
        loss=keras.losses.SparseCategoricalCrossentropy(reduction="mean_with_sample_weight"),
    )
    network.optimizer.build(network.trainable_variables)  # else `fit` compiles its step twice
    early_stopping = keras.callbacks.EarlyStopping(
        monitor="valid_f1", mode="max", patience=3, restore_best_weights=True
    )
    history = network.fit(
        as_dataset(batches, seed),
        epochs=plan.epochs,
        steps_per_epoch=len(batches),
        callbacks=[ValidationF1(score), early_stopping],
        shuffle=False,  # the dataset does that
        verbose=0,
    )
    return dict(history.history)
