"""The BiLSTM-CNN-CRF's layers."""

import keras
import tensorflow as tf
from keras import layers

from nerlab.models.crf_layer import CrfLayer
from nerlab.models.deep_inputs import Batch
from nerlab.models.recurrent import both_ways


class DeepNetwork(keras.Model):  # type: ignore[misc]
    """Scores each tag at each token; its `crf` turns those scores into a loss."""

    def __init__(
        self, categories: int, tags: int, units: int, dropout: float, characters: bool, crf: bool
    ) -> None:
        """`characters` and `crf` switch those two parts on."""
        super().__init__()
        # Each of 48 filters slides over three letters at a time, and its best match counts.
        reading = layers.Embedding(128, 24), layers.Conv1D(48, 3), layers.GlobalMaxPooling1D()
        self.speller = keras.Sequential([*reading]) if characters else None
        self.categories = layers.Embedding(categories + 1, 48)
        self.dropout = layers.Dropout(dropout)
        self.lstm = both_ways("LSTM", units)
        self.hidden, self.scorer = layers.Dense(units, "relu"), layers.Dense(tags)
        self.crf = CrfLayer(tags, trainable=crf)

    def call(self, batch: Batch, training: bool = False) -> tf.Tensor:
        """A word is spelt once in a batch, however often it occurs there."""
        words = [batch.vectors, *([self.speller(batch.letters)] if self.speller else [])]
        told = tf.reduce_sum(self.categories(batch.categories), axis=2)
        tokens = tf.concat([tf.gather(tf.concat(words, 1), batch.word), told], 2)
        states = self.lstm(self.dropout(tokens, training=training), mask=batch.real > 0)
        return self.scorer(self.hidden(self.dropout(states, training=training)))
