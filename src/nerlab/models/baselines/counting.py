"""Taggers that are trained by counting: the most frequent tag, and hidden Markov models."""

from dataclasses import dataclass, field

import numpy as np

from nerlab.assignment.shapes import short_word_shape
from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.features.keys import find_rows, text_keys
from nerlab.features.templates import TokenFeatures
from nerlab.models.chain import ChainModel, numbered_tags


def count_tags(keys: Array, tags: Array, tag_count: int) -> dict[str, Array]:
    """Return the sorted "keys", and "counts" (keys + 1, tags); the last row is for others."""
    distinct, rows = np.unique(keys, return_inverse=True)
    counts = np.zeros((len(distinct) + 1, tag_count), np.float32)
    np.add.at(counts, (rows, tags), 1)
    return {"keys": distinct, "counts": counts}


def tag_shares(table: dict[str, Array], keys: Array, prior: Array, weight: float) -> Array:
    """Return P(tag | key), smoothed by `weight` more tokens that are tagged as `prior` says."""
    counts = table["counts"][find_rows(table["keys"], keys)] + weight * prior
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


@dataclass
class TagCounts(Chain):
    """Each tag's share of all tokens, and the table of `count_tags` for the words."""

    prior: Array
    words: dict[str, Array]


@dataclass(kw_only=True)
class MostFrequentTag(ChainModel[TagCounts]):
    """A tagger with no context at all. An unknown word gets the commonest tag, `O`."""

    state_type = TagCounts

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        text, (tags, truth) = flatten(train), numbered_tags(train, "BIO")
        words = count_tags(text_keys(text.words)[text.word], truth, len(tags))
        free = np.zeros((len(tags), len(tags)))
        self.state_ = TagCounts(tags, free, np.bincount(truth) / len(truth), words)

    def scores(self, text: FlatText) -> Array:
        shares = tag_shares(self.state_.words, text_keys(text.words), self.state_.prior, 0.1)
        return np.asarray(np.log(shares)[text.word])


def word_classes(words: list[str]) -> list[Array]:
    """Return two classes for each word: its short shape, and that with its ending."""
    shapes = list(map(short_word_shape, words))
    fine = (f"{shape} {word[-2:].lower()}" for shape, word in zip(shapes, words, strict=True))
    return [text_keys(shapes), text_keys(fine)]


@dataclass
class HmmCounts(TagCounts):
    """Also each tag's log probability of beginning and ending a sentence, and class counts."""

    first: Array
    last: Array
    classes: list[dict[str, Array]]


@dataclass(kw_only=True)
class Hmm(ChainModel[HmmCounts]):
    """An HMM whose probabilities are all smoothed counts."""

    classes: bool = True  # judge an unknown word by the rare words that look like it
    state_type = HmmCounts

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        text, (tags, truth) = flatten(train), numbered_tags(train, "BIOES")
        edge = len(tags)  # one more state, for the gap between sentences
        states = np.insert(truth, text.bounds, edge)
        pairs = np.full((edge + 1, edge + 1), 0.01)  # no pair is quite impossible
        np.add.at(pairs, (states[:-1], states[1:]), 1)
        moves = np.log(pairs / pairs.sum(axis=1, keepdims=True))
        rare = (np.bincount(text.word) <= 2)[text.word]  # the nearest thing to unknown words
        classes = word_classes(text.words) if self.classes else []
        self.state_ = HmmCounts(
            tags,
            transitions=moves[:edge, :edge].copy(),
            prior=np.bincount(truth) / len(truth),
            words=count_tags(text_keys(text.words)[text.word], truth, edge),
            first=moves[edge, :edge],
            last=moves[:edge, edge],
            classes=[count_tags(keys[text.word[rare]], truth[rare], edge) for keys in classes],
        )

    def emissions(self, text: FlatText) -> Array:
        """Return log P(word | tag), but for a constant, from P(tag | word) by Bayes' rule."""
        shares = self.state_.prior
        for table, keys in zip(self.state_.classes, word_classes(text.words), strict=False):
            shares = tag_shares(table, keys, shares, weight=10)  # each estimate backs up the next
        shares = tag_shares(self.state_.words, text_keys(text.words), shares, weight=0.5)
        return np.asarray(np.log(shares / self.state_.prior)[text.word])

    def scores(self, text: FlatText) -> Array:
        scores = self.emissions(text)
        scores[text.bounds[:-1]] += self.state_.first
        scores[text.bounds[1:] - 1] += self.state_.last
        return scores


@dataclass(kw_only=True)
class NaiveBayesHmm(Hmm):
    """An HMM that emits a CRF's templates, and must pretend that they are independent."""

    templates: list[str] = field(default_factory=list)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        super().fit(train, valid)
        features, (tags, truth) = self.features(flatten(train)), numbered_tags(train, "BIOES")
        self.tables_ = [count_tags(features.keys(t), truth, len(tags)) for t in self.templates]

    def features(self, text: FlatText) -> TokenFeatures:
        """Compute the columns that the templates read."""
        return TokenFeatures(text, self.resources)

    def emissions(self, text: FlatText) -> Array:
        """Return the sum of the templates' log probabilities, of shape (tokens, tags)."""
        features, prior = self.features(text), self.state_.prior
        pairs = zip(self.tables_, map(features.keys, self.templates), strict=True)
        return np.asarray(sum(np.log(tag_shares(*pair, prior, 1) / prior) for pair in pairs))
