"""A recurrent tagger: vocabulary, training and prediction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Array, Document, Prediction, Sentence, sentences_of
from nerlab.evaluation.significance import document_counts
from nerlab.models.rnn_inputs import (
    TokenInput,
    input_batch,
    length_batches,
    lower_words,
    number_labels,
    number_symbols,
    pad_ids,
)
from nerlab.models.rnn_network import Architecture, build_network
from nerlab.models.rnn_training import train_epochs
from nerlab.models.updates import Schedule
from nerlab.resources.vectors import Vectors, only_for, vector_rows


def starting_table(ids: dict[str, int], vectors: Vectors | None, size: int, seed: int) -> Array:
    """The Embedding's first weights: a word's given vector if it has one, else small noise."""
    size = vectors.table.shape[1] if vectors else size
    table = np.random.default_rng(seed).uniform(-0.05, 0.05, (len(ids) + 2, size))
    if vectors:
        rows = vector_rows(vectors := only_for(ids, vectors))
        table[[ids[word] for word in rows]] = vectors.table[list(rows.values())]
    return table.astype(np.float32)


@dataclass
class RnnTagger:
    """A bidirectional recurrent network that gives each token its most probable tag."""

    shape: Architecture = field(default_factory=Architecture)
    vectors: Vectors | None = None  # None starts the embeddings at random
    extras: tuple[TokenInput, ...] = ()
    schedule: Schedule = field(default_factory=Schedule)
    seed: int = 0
    random_size: int = 50
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def columns(self, sentences: list[Sentence]) -> list[list[Any]]:
        """The words, then each extra input, for every sentence."""
        functions = [lower_words, *(extra.function for extra in self.extras)]
        return [[function(sentence) for sentence in sentences] for function in functions]

    def network(self, word_table: Array) -> keras.Model:
        """A new network for this tagger's vocabularies and labels."""
        counts = [len(ids) + 2 for ids in self.learned["vocabularies"][1:]]
        labels = len(self.learned["labels"])
        return build_network(self.shape, word_table, counts, labels, self.schedule.dropout)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Train, and keep the weights of the epoch with the best validation F1."""
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(self.seed)
        sentences = sentences_of(train)
        columns = self.columns(sentences)
        tags = [entities_to_tags(s.entities, len(s.words), "BIOES") for s in sentences]
        vocabularies = [number_symbols(chain.from_iterable(column)) for column in columns]
        labels = number_labels(tags)
        self.learned = {"vocabularies": vocabularies, "labels": labels, "history": []}
        lengths, batches = list(map(len, tags)), []  # a tiny corpus still gets 20 updates an epoch
        for batch in length_batches(lengths, min(self.schedule.batch_tokens, sum(lengths) // 20)):
            padded_tags = pad_ids([tags[index] for index in batch], labels, filler=labels["O"])
            batches.append((input_batch(columns, vocabularies, batch), padded_tags))

        table = starting_table(vocabularies[0], self.vectors, self.random_size, self.seed)
        network, tag_valid, best_f1 = self.network(table), self.reader(valid), -1.0
        for epoch in train_epochs(network, batches, self.schedule, self.seed):
            weights = network.get_weights()
            doubled, total = document_counts(valid, tag_valid(weights)).sum(axis=0).tolist()
            f1 = doubled / max(total, 1)  # seqeval's figure, in a tenth of its time
            self.learned["history"].append(epoch | {"valid_f1": f1})
            if f1 > best_f1:
                self.learned["weights"], best_f1 = weights, f1

    def reader(self, documents: list[Document]) -> Callable[[list[Array]], Prediction]:
        """Prepare these documents once; the result tags them with any trained weights."""
        sentences = sentences_of(documents)
        columns = self.columns(sentences)
        # A word that training never saw, but the given vectors have, gets a row of its own,
        # exactly as if the Embedding held all of those vectors. Nothing is learnt from it.
        trained, *extra_ids = self.learned["vocabularies"]
        vectors = self.vectors and only_for(chain(*columns[0]), self.vectors)
        word_ids = number_symbols([*trained, *(vector_rows(vectors) if vectors else ())])
        network = self.network(starting_table(word_ids, vectors, self.random_size, self.seed))
        batches = [
            (batch, input_batch(columns, [word_ids, *extra_ids], batch))
            for batch in length_batches(list(map(len, columns[0])), 8192)
        ]
        any_batch = tf.TensorSpec(network.input_shape, "int32")
        compiled = tf.function(lambda ids: network(ids), autograph=False)
        probabilities = compiled.get_concrete_function(any_batch)
        tag_names = np.array(list(self.learned["labels"]))

        def tag(weights: list[Array]) -> Prediction:
            full = network.get_weights()
            for target, values in zip(full, weights, strict=True):
                target[: len(values)] = values  # the added rows keep their given vectors
            network.set_weights(full)
            found: Prediction = [[] for _ in sentences]
            for batch, ids in batches:
                tags = tag_names[probabilities(ids).numpy().argmax(axis=-1)].tolist()
                for index, padded in zip(batch, tags, strict=True):
                    found[index] = tags_to_entities(padded[: len(sentences[index].words)])
            return found

        return tag

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        return self.reader(documents)(self.learned["weights"])
