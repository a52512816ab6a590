"""Training the BiLSTM-CNN-CRF, and tagging with it."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Document
from nerlab.features.templates import Lexicon
from nerlab.models.chain import ChainTagger
from nerlab.models.deep_inputs import Batch, category_keys, make_batches, padded_tokens
from nerlab.models.deep_network import DeepNetwork
from nerlab.models.rnn_inputs import length_batches
from nerlab.models.updates import Schedule, compiled_step
from nerlab.resources.vectors import Vectors, only_for, vector_rows

DEEP_SCHEDULE = Schedule(
    10, batch_tokens=1024, learning_rate=0.005, dropout=0.25, word_dropout=0.3, warm_up=0
)


@dataclass
class DeepTagger(ChainTagger):
    """The given vectors stay as they are, so a word that training lacks is at no disadvantage."""

    lexicon: Lexicon
    vectors: Vectors
    characters: bool = True
    crf: bool = True
    units: int = 64
    schedule: Schedule = DEEP_SCHEDULE
    seed: int = 0

    def batches(self, text: FlatText, keys: Array, size: int) -> tuple[list[Array], list[Batch]]:
        """The tokens of each batch, and the network's input for them."""
        lower, bounds = [word.lower() for word in text.words], text.bounds
        rows = vector_rows(given := only_for(lower, self.vectors))
        vectors = np.pad(given.table, [(0, 1), (0, 0)])[[rows.get(word, -1) for word in lower]]
        tokens = [padded_tokens(bounds, b) for b in length_batches(np.diff(bounds).tolist(), size)]
        return tokens, make_batches(text, vectors, keys, self.learned["categories"], tokens)

    def network(self, example: Batch) -> tuple[DeepNetwork, Batch]:
        """A new network, and the shapes of its input, with the sizes that vary left open."""
        sizes = len(self.learned["categories"]), len(self.learned["tags"]), self.units
        network = DeepNetwork(*sizes, self.schedule.dropout, self.characters, self.crf)
        network(example)
        varying = zip(example, (1, 1, 2, 2, 2), strict=True)
        shapes = (tf.TensorSpec([None] * n + [*a.shape[n:]], a.dtype) for a, n in varying)
        return network, Batch(*shapes)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Train for the whole schedule: with the rate at almost zero, the last epoch is steady."""
        keras.backend.clear_session()
        keras.utils.set_random_seed(self.seed)
        truth, text = self.number_tags(train, "BIOES"), flatten(train)
        keys = category_keys(text, self.lexicon)
        distinct, counts = np.unique(keys, return_counts=True)
        self.learned["categories"] = distinct[counts >= 3]
        tokens, batches = self.batches(text, keys, min(self.schedule.batch_tokens, len(keys) // 20))
        network, shapes = self.network(batches[0])

        def loss(batch: Batch, tags: tf.Tensor) -> Any:
            """Per real token."""
            sentences = network.crf(network(batch, training=True), tags, batch.real)
            return tf.reduce_sum(sentences) / tf.reduce_sum(batch.real)

        step = compiled_step(network, loss, shapes, self.schedule, len(batches))
        rng = np.random.default_rng(self.seed)
        for _ in range(self.schedule.epochs):
            for index in rng.permutation(len(batches)):
                ids = batches[index].categories.copy()
                ids[rng.random(ids.shape[:2]) < self.schedule.word_dropout, 0] = 0
                step(batches[index]._replace(categories=ids), truth[tokens[index]])
        self.learned["weights"] = network.get_weights()
        self.learned["transitions"] = network.crf.transitions.numpy().astype(float)

    def scores(self, text: FlatText) -> Array:
        """The network's scores; Viterbi then adds the transitions."""
        tokens, batches = self.batches(text, category_keys(text, self.lexicon), 8192)
        network, shapes = self.network(batches[0])
        network.set_weights(self.learned["weights"])
        score = tf.function(lambda batch: network(batch), input_signature=[shapes], autograph=False)
        scores = np.zeros((len(text.word), len(self.learned["tags"])), np.float32)
        for token, batch in zip(tokens, batches, strict=True):
            scores[token[token >= 0]] = score(batch).numpy()[token >= 0]
        return scores
