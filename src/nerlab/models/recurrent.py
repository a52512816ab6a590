"""Keras's recurrent layers, run from both ends of a sentence."""

import warnings
from typing import Any

import keras
import tensorflow as tf
from keras import layers


class FusedLSTM(layers.LSTM):  # type: ignore[misc]
    """Keras's LSTM, with its loop over the tokens done by one TensorFlow operation."""

    def inner_loop(
        self, sequences: tf.Tensor, initial_state: Any, mask: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor, Any]:
        """The state at every token, for sentences that are padded on the right."""
        lengths = tf.reduce_sum(tf.cast(mask, "int32"), axis=1)
        if self.go_backwards:  # each sentence is turned round, and its padding stays at the end
            sequences = tf.reverse_sequence(sequences, lengths, seq_axis=1)
        cell, no_peephole = self.cell, tf.zeros(self.units)
        stacked = tf.concat([cell.kernel, cell.recurrent_kernel, cell.bias[None]], axis=0)
        # BlockLSTMV2 would take Keras's order of the gates, but its gradient is wrong.
        write, keep, new, show = tf.split(stacked, 4, axis=1)
        weights = tf.concat([write, new, keep, show], axis=1)
        *_, states = tf.raw_ops.BlockLSTM(
            x=tf.transpose(sequences, [1, 0, 2]), seq_len_max=tf.shape(sequences, "int64")[1],
            w=weights[:-1], b=weights[-1], h_prev=initial_state[0], cs_prev=initial_state[1],
            wci=no_peephole, wcf=no_peephole, wco=no_peephole, forget_bias=0.0, cell_clip=-1.0,
        )  # fmt: skip
        states = tf.where(mask[:, :, None], tf.transpose(states, [1, 0, 2]), 0.0)
        if self.go_backwards:  # Keras expects them from the last place, padding included
            states = tf.reverse_sequence(states, lengths, seq_axis=1)[:, ::-1]
        return states[:, -1], states, initial_state


def both_ways(cell: str, units: int) -> layers.Bidirectional:
    """A "SimpleRNN" or an "LSTM" in each direction; a token gets the two states joined."""
    # Newer Keras warns that the mask ends at this layer. Our losses leave the padding out anyway.
    warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
    kind = FusedLSTM if cell == "LSTM" else getattr(layers, cell)
    with keras.saving.custom_object_scope({"FusedLSTM": FusedLSTM}):
        return layers.Bidirectional(kind(units, return_sequences=True))
