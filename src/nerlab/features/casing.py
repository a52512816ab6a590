"""Telling which sentences have capitals that mean nothing, so that a caseless model reads them."""

from operator import ne

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array, Document
from nerlab.features.keys import Table, look_up, text_keys

LONGEST_HEADLINE = 20  # tokens; the cased model has learnt headlines in capitals, but not prose


def lower_cased(documents: list[Document]) -> list[Document]:
    """Return the documents with every word in lower case."""
    return [[s._replace(words=tuple(map(str.lower, s.words))) for s in doc] for doc in documents]


def caseless_tokens(text: FlatText, lexicon: Table) -> Array:
    """Flag the tokens of sentences in lower case, in capitals throughout, or in Title Case."""

    def in_sentence(flags: Array) -> Array:
        return np.asarray(np.bincount(text.sentence, flags)[text.sentence])

    words, word = text.words, text.word
    small, upper = (
        np.fromiter(map(test, words), bool)[word] for test in (str.islower, str.isupper)
    )
    mixed = np.fromiter(map(ne, words, map(str.lower, words)), bool)[word] & ~upper
    long = np.fromiter(map(len, words), int)[word] > 3
    has_small, has_capital = in_sentence(small | mixed) > 0, in_sentence(upper | mixed) > 0
    in_cased_story = np.bincount(text.document, has_small)[text.document] > 0
    is_headline = in_cased_story & (in_sentence(np.ones(len(word))) <= LONGEST_HEADLINE)

    # Title Case shows in capitals on words that seldom have one.
    suspects = np.flatnonzero(mixed & long & (in_sentence(small & long) == 0))
    usual = look_up(lexicon, text_keys(words[w].lower() for w in word[suspects].tolist()))
    surprising = np.zeros(len(word), bool)
    surprising[suspects] = (usual["usual_case"] == 1) | (usual["usual_case"] == 2)
    surprising[text.bounds[:-1]] = False
    titled = in_sentence(surprising) >= 2
    return np.asarray(has_small & ~has_capital | has_capital & ~has_small & ~is_headline | titled)
