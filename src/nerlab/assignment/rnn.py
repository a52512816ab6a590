"""A recurrent tagger: vocabulary, training and prediction."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
from gensim.models import KeyedVectors

from nerlab.assignment.rnn_inputs import (
    PADDING,
    number_labels,
    number_symbols,
    pad_ids,
    plain_words,
)
from nerlab.assignment.rnn_network import Architecture, build_network
from nerlab.assignment.rnn_training import Schedule, train_network
from nerlab.corpus.batching import length_batches
from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import Array, Document, Prediction, Sentence, sentences_of
from nerlab.evaluation.scores import entity_scores


@dataclass
class RnnTagger:
    """A recurrent network that gives each token its most probable tag."""

    shape: Architecture = field(default_factory=Architecture)
    vectors: KeyedVectors | None = None  # None starts the embeddings at random
    extras: dict[str, Callable[[Sentence], Sequence[str]]] = field(default_factory=dict)
    schedule: Schedule = field(default_factory=Schedule)
    seed: int = 0

    def words_with_vectors(self, sentences: list[Sentence]) -> list[str]:
        """List the words of these sentences that the given vectors know."""
        return [w for s in sentences for w in plain_words(s) if self.vectors and w in self.vectors]

    def new_network(self, word_ids: dict[str, int]) -> keras.Model:
        """Build a network whose Embedding starts with each word's vector, or with small noise."""
        size = self.vectors.vector_size if self.vectors else 50
        table = np.random.default_rng(self.seed).uniform(-0.05, 0.05, (len(word_ids) + 2, size))
        for word, row in word_ids.items():
            if self.vectors and word in self.vectors:
                table[row] = self.vectors[word]
        extra_sizes = {name: len(ids) + 2 for name, ids in self.extra_ids_.items()}
        return build_network(self.shape, table, extra_sizes, len(self.labels_))

    def batches(
        self, sentences: list[Sentence], word_ids: dict[str, int], batch_tokens: int
    ) -> list[tuple[list[int], dict[str, Array]]]:
        """Batch sentences by length; give each batch's indices, and its padded inputs by name."""
        batches = []
        for indices in length_batches([len(s.words) for s in sentences], batch_tokens):
            batch = [sentences[index] for index in indices]
            inputs = {"words": pad_ids(map(plain_words, batch), word_ids, PADDING)}
            for name, function in self.extras.items():
                inputs[name] = pad_ids(map(function, batch), self.extra_ids_[name], PADDING)
            batches.append((indices, inputs))
        return batches

    def tag(self, network: keras.Model, batches: list[Any]) -> Prediction:
        """Give each real token its most probable tag, and read each sentence's entities."""
        tag_names, found = np.array(list(self.labels_)), {}
        for indices, inputs in batches:
            tags = tag_names[network.predict_on_batch(inputs).argmax(axis=-1)]
            for index, padded_tags, words in zip(indices, tags, inputs["words"], strict=True):
                found[index] = tags_to_entities(padded_tags[words != PADDING].tolist())
        return [found[index] for index in sorted(found)]

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Number the words and tags, and train; keep the epoch with the best validation F1."""
        keras.backend.clear_session()
        keras.utils.set_random_seed(self.seed)
        sentences = sentences_of(train)
        sentences = [sentences[index] for index in np.random.permutation(len(sentences))]
        tags = [entities_to_tags(s.entities, len(s.words)) for s in sentences]
        self.labels_ = number_labels(tags)
        # A word that occurs once and has no vector stays UNKNOWN, so that UNKNOWN is learnt too.
        counts = Counter(word for sentence in sentences for word in plain_words(sentence))
        with_vectors = self.words_with_vectors(sentences + sentences_of(valid))
        self.word_ids_ = number_symbols([w for w in counts if counts[w] > 1] + with_vectors)
        self.extra_ids_ = {
            name: number_symbols(value for sentence in sentences for value in function(sentence))
            for name, function in self.extras.items()
        }

        batch_tokens = min(self.schedule.batch_tokens, counts.total() // 20)  # for a tiny corpus
        examples = []
        for indices, inputs in self.batches(sentences, self.word_ids_, batch_tokens):
            labels = pad_ids([tags[index] for index in indices], self.labels_, self.labels_["O"])
            examples.append((inputs, labels, (inputs["words"] != PADDING).astype("float32")))
        network = self.new_network(self.word_ids_)
        valid_batches = self.batches(sentences_of(valid), self.word_ids_, 8192)

        def valid_f1() -> float:
            return entity_scores(valid, self.tag(network, valid_batches))["f1"]

        self.history_ = train_network(network, examples, valid_f1, self.schedule, self.seed)
        self.weights_ = network.get_weights()

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence. A new word gets its given vector, if it has one."""
        sentences = sentences_of(documents)
        word_ids = number_symbols([*self.word_ids_, *self.words_with_vectors(sentences)])
        network = self.new_network(word_ids)
        weights = network.get_weights()
        for new, trained in zip(weights, self.weights_, strict=True):
            new[: len(trained)] = trained  # only the Embedding is longer, by the new words' rows
        network.set_weights(weights)
        return self.tag(network, self.batches(sentences, word_ids, 8192))
