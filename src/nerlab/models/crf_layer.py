"""A CRF as a network's last layer."""

import keras
import tensorflow as tf


class CrfLayer(keras.layers.Layer):  # type: ignore[misc]
    """Holds the transitions, and gives each sentence's loss, -log P(true tags)."""

    def __init__(self, tags: int, trainable: bool = True) -> None:
        """Transitions that stay at zero tie no tag to the next: that is a plain softmax."""
        super().__init__()
        self.transitions = self.add_weight((tags, tags), "zeros", trainable=trainable)
        self.built = True

    def call(self, scores: tf.Tensor, tags: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
        """Scores are (sentences, tokens, tags); `real` is 1 at a token and 0 at padding."""
        chosen = tf.one_hot(tags, scores.shape[-1]) * real[:, :, None]
        moves = tf.einsum("sti,stj->sij", chosen[:, :-1], chosen[:, 1:])
        true_score = tf.reduce_sum(chosen * scores, [1, 2])
        true_score += tf.reduce_sum(moves * self.transitions, [1, 2])
        odds = tf.exp(self.transitions)

        def advance(alpha: tf.Tensor, token: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            """One step of the forward algorithm. Taking out the maximum keeps `exp` in range."""
            token_scores, is_real = token
            top = tf.stop_gradient(tf.reduce_max(alpha, 1, keepdims=True))
            onward = tf.math.log(tf.exp(alpha - top) @ odds) + top + token_scores
            return tf.where(is_real[:, None] > 0, onward, alpha)

        later = tf.transpose(scores, [1, 0, 2])[1:], tf.transpose(real)[1:]
        return tf.reduce_logsumexp(tf.foldl(advance, later, scores[:, 0]), 1) - true_score
