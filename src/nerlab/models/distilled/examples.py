"""What a student learns from, and how that is varied in each epoch."""

import random
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array, Document, Sentence
from nerlab.models.augmentation import common_words, name_pools, with_swaps, with_typos
from nerlab.models.partial_labels import allowed_tags

SAMPLE_DOCUMENTS = 20_000  # enough to tell the common words, and to draw other names from
SMALL_IN_TITLES = {"a", "an", "and", "at", "by", "for", "in", "of", "on", "the", "to", "'s"}


class Example(NamedTuple):
    """A document, and for each of its tokens a number for each tag.

    From a teacher, the `targets` are probabilities. From true labels they are flags, of the tags
    that agree with the label: more than one, if the corpus lacks some of the types.
    """

    document: Document
    targets: Array


def gold_examples(corpus: list[Document], tags: list[str]) -> list[Example]:
    """Turn a labelled corpus into examples."""
    allowed = allowed_tags(corpus, tags)
    edges = accumulate((sum(len(s.words) for s in document) for document in corpus), initial=0)
    return [Example(d, allowed[a:b]) for d, (a, b) in zip(corpus, pairwise(edges), strict=True)]


def in_title_case(word: str) -> str:
    """Spell a word as a headline would."""
    return word if word in SMALL_IN_TITLES else word[:1].upper() + word[1:]


def respelt(sentence: Sentence, spell: Callable[[str], str]) -> Sentence:
    """Return the sentence with every word changed."""
    return sentence._replace(words=tuple(map(spell, sentence.words)))


def with_small_names(document: Document, rng: random.Random) -> Document:
    """Put half of the names' words in lower case, as in a chat, at all their mentions."""
    names = {w for s in document for e in s.entities for w in s.words[e.start : e.end]}
    small = {name: name.lower() for name in sorted(names) if rng.random() < 0.5}
    return [respelt(sentence, lambda word: small.get(word, word)) for sentence in document]


class Shares(NamedTuple):
    """The shares of documents that are varied in each way."""

    swapped: float = 0.3
    with_typos: float = 0.3
    lower_case: float = 0.08
    upper_case: float = 0.03
    title_case: float = 0.02
    small_names: float = 0.04
    scattered: float = 0.2  # read a sentence at a time, as users often give them


class Augmenter:
    """Varies documents. Every change keeps the tokens in place, so their targets still fit."""

    def __init__(self, documents: list[Document], shares: Shares) -> None:
        sample = documents[:: len(documents) // SAMPLE_DOCUMENTS + 1]
        self.common, self.pools, self.shares = common_words(sample), name_pools(sample), shares

    def __call__(self, document: Document, rng: random.Random) -> list[Document]:
        """Return the varied document, whole or as several."""
        shares = self.shares
        if rng.random() < shares.swapped:
            document = with_swaps(document, self.pools, rng)
        if rng.random() < shares.with_typos:
            document = with_typos(document, self.common, rng)
        if rng.random() < shares.small_names:
            document = with_small_names(document, rng)
        casings = shares.lower_case, shares.upper_case, shares.title_case
        for share, spell in zip(casings, (str.lower, str.upper, in_title_case), strict=True):
            if rng.random() < share:
                document = [respelt(sentence, spell) for sentence in document]
        return [[s] for s in document] if rng.random() < shares.scattered else [document]


def stretches(example: Example, limit: int) -> list[Example]:
    """Cut an example between sentences into parts of about `limit` tokens, so that batches mix."""
    edges = np.cumsum([0, *(len(sentence.words) for sentence in example.document)])
    parts = -(-edges[-1] // limit)
    cuts = np.unique(edges.searchsorted(np.linspace(0, edges[-1], parts + 1))).tolist()
    return [
        Example(example.document[first:last], example.targets[edges[first] : edges[last]])
        for first, last in pairwise(cuts)
    ]
