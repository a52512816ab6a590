"""Training the BiLSTM-CNN-CRF, and tagging with it."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from nerlab.corpus.batching import length_batches
from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.features.keys import find_rows, text_keys
from nerlab.models.bilstm_crf.network import (
    Batch,
    BiLstmCrfNetwork,
    category_keys,
    make_batches,
    padded_tokens,
)
from nerlab.models.chain import ChainModel, numbered_tags


@dataclass
class BiLstmCrfWeights(Chain):
    """The sorted keys of the categories that have an embedding, and Keras's list of weights."""

    categories: Array
    weights: list[Array]


@dataclass(kw_only=True)
class BiLstmCrf(ChainModel[BiLstmCrfWeights]):
    """Its `resources` are a lexicon, with a `vector_table` under "vectors" that stays frozen."""

    characters: bool = True
    crf: bool = True
    units: int = 64
    epochs: int = 10
    dropout: float = 0.25
    word_dropout: float = 0.3
    state_type = BiLstmCrfWeights

    def batches(self, text: FlatText, keys: Array, size: int) -> tuple[list[Array], list[Batch]]:
        """Return the tokens of each batch, and the network's input for them."""
        table, bounds = self.resources["vectors"], text.bounds
        rows = find_rows(table["keys"], text_keys(map(str.lower, text.words)))
        vectors = table["vectors"][rows].astype(np.float32)
        tokens = [padded_tokens(bounds, b) for b in length_batches(np.diff(bounds).tolist(), size)]
        return tokens, make_batches(text, vectors, keys, self.state_.categories, tokens)

    def new_network(self, example: Batch) -> tuple[BiLstmCrfNetwork, Batch]:
        """Return a new network, and the shapes of its input, with the sizes that vary left open."""
        sizes = len(self.state_.categories), len(self.state_.tags), self.units
        network = BiLstmCrfNetwork(*sizes, self.dropout, self.characters, self.crf)
        network(example)
        varying = zip(example, (1, 1, 2, 2, 2), strict=True)
        shapes = (tf.TensorSpec([None] * n + [*a.shape[n:]], a.dtype) for a, n in varying)
        return network, Batch(*shapes)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Train for all the epochs: with the rate at almost zero, the last one is steady."""
        keras.backend.clear_session()
        keras.utils.set_random_seed(self.seed)
        (tags, truth), text = numbered_tags(train, "BIOES"), flatten(train)
        keys = category_keys(text, self.resources)
        distinct, counts = np.unique(keys, return_counts=True)
        self.state_ = BiLstmCrfWeights(tags, np.zeros((len(tags),) * 2), distinct[counts >= 3], [])
        tokens, batches = self.batches(text, keys, min(1024, len(keys) // 20))
        network, shapes = self.new_network(batches[0])
        rate = keras.optimizers.schedules.CosineDecay(0.005, self.epochs * len(batches), alpha=0.02)
        optimiser, variables = keras.optimizers.Adam(rate, beta_2=0.99), network.trainable_variables
        optimiser.build(variables)

        def update(batch: Batch, true_tags: tf.Tensor) -> None:
            with tf.GradientTape() as tape:
                losses = network.crf(network(batch, training=True), true_tags, batch.real)
                loss = tf.reduce_sum(losses) / tf.reduce_sum(batch.real)
            # An Embedding has a gradient for each use of a row; Adam needs their sum.
            gradients = map(tf.convert_to_tensor, tape.gradient(loss, variables))
            optimiser.apply(list(gradients), variables)

        signature = [shapes, tf.TensorSpec((None, None), "int32")]
        step = tf.function(update, input_signature=signature, autograph=False)
        rng = np.random.default_rng(self.seed)
        for _ in range(self.epochs):
            for index in rng.permutation(len(batches)):
                ids = batches[index].categories.copy()
                ids[rng.random(ids.shape[:2]) < self.word_dropout, 0] = 0
                step(batches[index]._replace(categories=ids), truth[tokens[index]])
        self.state_.weights = network.get_weights()
        self.state_.transitions = network.crf.transitions.numpy().astype(float)

    def scores(self, text: FlatText) -> Array:
        tokens, batches = self.batches(text, category_keys(text, self.resources), 8192)
        network, shapes = self.new_network(batches[0])
        network.set_weights(self.state_.weights)
        score = tf.function(lambda batch: network(batch), input_signature=[shapes], autograph=False)
        scores = np.zeros((len(text.word), len(self.state_.tags)), np.float32)
        for token, batch in zip(tokens, batches, strict=True):
            scores[token[token >= 0]] = score(batch).numpy()[token >= 0]
        return scores
