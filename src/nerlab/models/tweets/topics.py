"""T-CLASS: Labeled LDA. A name is a document, a type is a topic, and Freebase limits the choice.

A name's document is the bag of words in and around all its mentions. Collapsed Gibbs sampling
draws each word's topic in turn, given all the others, from the topics that its name may have. A new
mention is typed by naive Bayes: its name's mixture of topics is the prior, and its words the data.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nerlab.compiling import compiled_after
from nerlab.corpus.flat import ranges
from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows
from nerlab.features.templates import template_key
from nerlab.models.tweets.features import Mentions

CLASSES = ("brown", "brown8", "glove256", "glove1024", "wiki256", "personal", "short")


class TopicSettings(NamedTuple):
    """The priors and other settings of Labeled LDA."""

    alpha: float = 0.5  # the prior on a name's mixture of types
    beta: float = 2.0  # and that on a type's words
    sweeps: int = 40  # the counts of the second half are averaged
    context_weight: float = 0.7  # a mention's words are not independent witnesses
    prior_words: float = 10.0  # how many words' worth of the overall mixture each name gets
    most_mentions: int = 5  # of one name, so that a few names cannot take a topic over
    classes: tuple[str, ...] = CLASSES  # of a name's own words, which count as further words


class Bags(NamedTuple):
    """Each mention's name and possible types; and its words, as pairs of a mention and a word."""

    names: Array
    possible: Array
    owner: Array
    words: Array


class Topics(NamedTuple):
    """The fitted model. Both tables end in a row of zeros, for what was never seen."""

    classes: list[str]
    names: Array  # sorted keys
    counts: Array  # (names, types)
    words: Array  # sorted keys
    log_odds: Array  # (words, types)
    overall: Array  # the mixture of all names together


@compiled_after(5_000)
def gibbs_sweep(
    draws: Array, name: Array, word: Array, topic: Array, by_name: Array, by_word: Array
) -> None:
    """Draw each word's topic anew, given all the others; a topic of -1 is not yet counted.

    The counts include their priors, and a name's count is zero for a topic that it may not have.
    """
    totals, odds = by_word.sum(axis=0), np.empty(by_word.shape[1])
    for i in range(len(draws)):
        n, w, t = name[i], word[i], topic[i]
        if t >= 0:
            by_name[n, t], by_word[w, t] = by_name[n, t] - 1, by_word[w, t] - 1
            totals[t] -= 1
        total = 0.0
        for t in range(len(odds)):
            total += by_name[n, t] * by_word[w, t] / totals[t]
            odds[t] = total
        t = 0
        while odds[t] <= draws[i] * total and t < len(odds) - 1:
            t += 1
        by_name[n, t], by_word[w, t] = by_name[n, t] + 1, by_word[w, t] + 1
        topic[i], totals[t] = t, totals[t] + 1


def labeled_lda(
    name: Array, word: Array, allowed: Array, settings: TopicSettings, seed: int
) -> tuple[Array, Array]:
    """Sample, and return the mean counts (names, topics) and (words, topics)."""
    rng, topic = np.random.default_rng(seed), np.full(len(word), -1)
    name_prior = allowed * settings.alpha
    word_prior = np.full((word.max(initial=0) + 1, allowed.shape[1]), settings.beta)
    by_name, by_word = name_prior.copy(), word_prior.copy()
    name_sum, word_sum = np.zeros_like(by_name), np.zeros_like(by_word)
    kept = (settings.sweeps + 1) // 2
    for left in range(settings.sweeps, 0, -1):
        gibbs_sweep(rng.random(len(word)), name, word, topic, by_name, by_word)
        if left <= kept:
            name_sum, word_sum = name_sum + by_name, word_sum + by_word
    return (name_sum / kept - name_prior).clip(0), (word_sum / kept - word_prior).clip(0)


def possible_types(mentions: Mentions) -> Array:
    """Flag, in (mentions, types), Freebase's types, or all types for an unlisted name."""
    return np.asarray(mentions.listed | ~mentions.listed.any(axis=1, keepdims=True), bool)


def bags_of(mentions: Mentions, classes: Sequence[str]) -> Bags:
    """List the words around each mention, and the classes of the words in it."""
    read, (owner, token) = mentions.features.read, mentions.inside
    pairs = [(mentions.window[0], read("word", "")[mentions.window[1]].astype(np.int64))]
    for column in classes:
        values = read(column, "")[token]
        pairs.append((owner[values > 0], template_key(column, [values[values > 0]])))
    owner, words = map(np.concatenate, zip(*pairs, strict=True))
    return Bags(mentions.names, possible_types(mentions), owner, words)


def words_alone(bags: Bags) -> Bags:
    """Leave out the classes, whose keys are wider than a word's 32 bits."""
    kept = bags.words >> 32 == 0
    return bags._replace(owner=bags.owner[kept], words=bags.words[kept])


def joined(parts: list[Bags]) -> Bags:
    """Put several batches of bags together."""
    firsts = accumulate((len(part.names) for part in parts), initial=0)
    moved = (p._replace(owner=p.owner + first) for p, first in zip(parts, firsts, strict=False))
    return Bags(*map(np.concatenate, zip(*moved, strict=True)))


def fit_topics(found: Bags, listed: list[Bags], settings: TopicSettings, seed: int) -> Topics:
    """Learn from the mentions found in unlabelled tweets, and from names without any context."""
    bags = joined([found, *listed])
    name_keys, first, name = np.unique(bags.names, return_index=True, return_inverse=True)
    earlier = np.zeros(len(name), int)  # mentions of the same name
    earlier[np.argsort(name, kind="stable")] = ranges(0 * first, np.bincount(name))[1]
    kept = (earlier < settings.most_mentions)[bags.owner]
    word_keys, word = np.unique(bags.words[kept], return_inverse=True)
    allowed, name = bags.possible[first], name[bags.owner[kept]]
    order = np.argsort(allowed.sum(axis=1)[name], kind="stable")  # the surest names lead the way
    by_name, by_word = labeled_lda(name[order], word[order], allowed, settings, seed)
    by_word += settings.beta
    overall = 1 + (by_name / by_name.sum(axis=1, keepdims=True))[first < len(found.names)].sum(0)
    last_row = [(0, 1), (0, 0)]  # of zeros, for what was never seen
    log_odds = settings.context_weight * np.log(by_word / by_word.sum(axis=0))
    return Topics(
        list(settings.classes),
        name_keys,
        np.pad(by_name, last_row).astype(np.float16),
        word_keys,
        np.pad(log_odds, last_row).astype(np.float16),
        settings.prior_words * overall / overall.sum(),
    )


def topic_probabilities(topics: Topics, mentions: Mentions) -> Array:
    """Return P(type | words) of shape (mentions, types); the prior is the name's mixture."""
    _, possible, owner, words = bags_of(mentions, topics.classes)
    context = mentions.total(owner, topics.log_odds[find_rows(topics.words, words)])
    prior = topics.counts[find_rows(topics.names, mentions.names)] + topics.overall
    return softmax(np.where(possible, context + np.log(prior), -np.inf))


def softmax(scores: Array) -> Array:
    """Turn each row of scores into probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
