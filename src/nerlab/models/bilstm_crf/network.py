"""The BiLSTM-CNN-CRF's inputs and layers. A token has a vector, categories and a spelling."""

import warnings
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows
from nerlab.features.templates import Lexicon, TokenFeatures

LETTERS = 16  # a longer word keeps its two ends
CASE_INPUTS = ["case", "usual_case", "elsewhere", "line"]
GAZETTEER_INPUTS = [
    "name_type name_place", "name_fame", "guess", "in_names", "early_in_names", "late_in_names",
    "name_type@fullest name_place@fullest", "run@fullest", "guess@fullest.first",
    "guess@fullest.last", "guess_if_name", "head",
]  # fmt: skip


class Batch(NamedTuple):
    """`word` is (sentences, tokens), and points into the batch's own distinct words."""

    vectors: Array
    letters: Array
    word: Array
    categories: Array
    real: Array


def letter_codes(words: list[str]) -> Array:
    """Return ASCII codes of shape (words, letters), with a mark at each end and then zeros."""
    half = LETTERS // 2 - 1
    short = (word if len(word) <= 2 * half else word[:half] + word[-half:] for word in words)
    marked = [f"\1{word}\2".encode("ascii", "replace") for word in short]
    return np.array(marked, f"S{LETTERS}").view(np.uint8).reshape(-1, LETTERS).astype(np.int32)


def category_keys(text: FlatText, lexicon: Lexicon) -> Array:
    """Return keys of shape (tokens, categories). The first category is the word itself."""
    features = TokenFeatures(text, lexicon)
    return np.stack([features.keys(t) for t in ["word", *CASE_INPUTS, *GAZETTEER_INPUTS]], axis=1)


def padded_tokens(bounds: Array, sentences: list[int]) -> Array:
    """Return token indices of shape (sentences, longest); -1 is padding."""
    start, end = bounds[sentences], bounds[np.add(sentences, 1)]
    tokens = start[:, None] + np.arange((end - start).max())
    return np.where(tokens < end[:, None], tokens, -1)


def make_batches(
    text: FlatText, vectors: Array, keys: Array, known: Array, tokens: list[Array]
) -> list[Batch]:
    """Gather each batch's inputs. A category that is not `known` gets id 0."""
    categories = 1 + find_rows(known, keys.ravel()).reshape(keys.shape).astype(np.int32)
    letters, batches = letter_codes(text.words), []
    for token in tokens:
        distinct, word = np.unique(text.word[token], return_inverse=True)
        own = word.reshape(token.shape).astype(np.int32)
        real = (token >= 0).astype(np.float32)
        batches.append(Batch(vectors[distinct], letters[distinct], own, categories[token], real))
    return batches


class CrfLayer(keras.layers.Layer):  # type: ignore[misc]
    """Holds the transitions, and gives each sentence's loss, -log P(true tags)."""

    def __init__(self, tags: int, trainable: bool = True) -> None:
        """Make the transitions. If they stay at zero, the layer is a plain softmax."""
        super().__init__()
        self.transitions = self.add_weight((tags, tags), "zeros", trainable=trainable)
        self.built = True

    def call(self, scores: tf.Tensor, tags: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
        """Return each sentence's loss, from scores (sentences, tokens, tags) and their mask."""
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


class BiLstmCrfNetwork(keras.Model):  # type: ignore[misc]
    """Scores each tag at each token; its `crf` turns those scores into a loss."""

    def __init__(
        self, categories: int, tags: int, units: int, dropout: float, characters: bool, crf: bool
    ) -> None:
        """Make the layers; `characters` and `crf` switch those two parts on."""
        super().__init__()
        # Newer Keras warns that the mask ends at the LSTM. The CRF's loss skips padding anyway.
        warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
        # Each of 48 filters slides over three letters at a time, and its best match counts.
        reading = layers.Embedding(128, 24), layers.Conv1D(48, 3), layers.GlobalMaxPooling1D()
        self.speller = keras.Sequential([*reading]) if characters else None
        self.categories = layers.Embedding(categories + 1, 48)
        self.dropout = layers.Dropout(dropout)
        self.lstm = layers.Bidirectional(layers.LSTM(units, return_sequences=True))
        self.hidden, self.scorer = layers.Dense(units, "relu"), layers.Dense(tags)
        self.crf = CrfLayer(tags, trainable=crf)

    def call(self, batch: Batch, training: bool = False) -> tf.Tensor:
        """Return scores (sentences, tokens, tags). A word is spelt only once in a batch."""
        words = [batch.vectors, *([self.speller(batch.letters)] if self.speller else [])]
        told = tf.reduce_sum(self.categories(batch.categories), axis=2)
        tokens = tf.concat([tf.gather(tf.concat(words, 1), batch.word), told], 2)
        states = self.lstm(self.dropout(tokens, training=training), mask=batch.real > 0)
        return self.scorer(self.hidden(self.dropout(states, training=training)))
