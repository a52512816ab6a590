"""How a network's weights are changed, and by how much."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf


class Schedule(NamedTuple):
    """How long and how hard to train."""

    epochs: int = 4
    batch_tokens: int = 2048
    learning_rate: float = 0.015  # at its highest; it falls to almost zero along a cosine
    dropout: float = 0.1
    word_dropout: float = 0.05  # the share of words hidden as UNKNOWN, so that it is learnt too
    warm_up: float = 0.04  # the share of updates over which the rate first rises from zero


def compiled_step(
    network: keras.Model, loss: Callable[..., Any], shapes: Any, schedule: Schedule, batches: int
) -> Any:
    """A function that makes one update against `loss(inputs, labels)`, and returns that loss."""
    # Adam's first steps all point one way. At the full rate they can leave a network so sure of `O`
    # that the loss, which clips tiny probabilities, has no slope left to climb back by.
    steps, rising = schedule.epochs * batches, round(schedule.warm_up * schedule.epochs * batches)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0 if rising else schedule.learning_rate, steps - rising, alpha=0.02,
        warmup_target=schedule.learning_rate if rising else None, warmup_steps=rising,
    )  # fmt: skip
    variables, done = [variable.value for variable in network.trainable_variables], tf.Variable(0.0)
    # Adam keeps running means of each weight's gradient and of its square.
    means = [[tf.Variable(tf.zeros_like(weight)) for _ in range(2)] for weight in variables]

    def step(inputs: Any, labels: tf.Tensor) -> tf.Tensor:
        """Adam as one TensorFlow operation for each layer; Keras's version needs a dozen."""
        with tf.GradientTape() as tape:
            value = loss(inputs, labels)
        now, count = rate(done), done.assign_add(1)
        for weight, (m, v), slope in zip(
            variables, means, tape.gradient(value, variables), strict=True
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle, m=m.handle, v=v.handle, grad=slope, lr=now, epsilon=1e-7,
                beta1=0.9, beta2=0.99, beta1_power=0.9**count, beta2_power=0.99**count,
            )  # fmt: skip
        return value

    # With the shapes left open, TensorFlow compiles the step once and not for every length.
    any_labels = tf.TensorSpec((None, None), "int32")
    return tf.function(step, autograph=False).get_concrete_function(shapes, any_labels)
