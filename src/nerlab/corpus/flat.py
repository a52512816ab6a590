"""A corpus as a few long arrays, so that a feature is computed for all tokens at once."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from nerlab.corpus.spelling import strip_accents
from nerlab.corpus.types import Array, Document, sentences_of

CONTEXT_TOKENS = 1500  # a longer document is read as several; CoNLL's longest has 1,335
PLAIN_MARKS = {
    **str.maketrans("‘’“”„«»‐‑–øØłŁđı", '\'\'"""""---oOlLdi', "\xad"),
    **{ord("—"): "--", ord("…"): "..."},
}


class FlatText(NamedTuple):
    """The distinct words; and for each token the number of its word, sentence and document."""

    words: list[str]
    word: Array
    sentence: Array
    document: Array

    @property
    def bounds(self) -> Array:
        """Return the first token of each sentence, and then the number of tokens."""
        return group_bounds(self.sentence)


def group_bounds(group: Array) -> Array:
    """Return where each run of equal numbers begins, and then the length: 7 7 9 gives 0 2 3."""
    is_edge = np.ones(len(group) + 1, bool)
    is_edge[1:-1] = group[1:] != group[:-1]
    return is_edge.nonzero()[0]


def plain_spelling(word: str) -> str:
    """Spell a word as the newswire of 1996 would: `Müller` is `Muller`, and `’s` is `'s`."""
    if word.isascii():
        return word
    bare = strip_accents(word, "NFKD" if word[0].isalnum() else "NFD")  # NFKD would spell out `™`
    return (bare.translate(PLAIN_MARKS) or word).encode(errors="replace").decode()


def number_distinct(items: Iterable[str]) -> tuple[list[str], Array]:
    """Return the distinct items, and each item's place among them."""
    numbers = defaultdict[str, int](count().__next__)
    places = np.fromiter(map(numbers.__getitem__, items), np.int32)
    return list(numbers), places


def owners(lengths: list[int] | Array) -> Array:
    """Return each item's group, from the groups' lengths: [2, 1] gives [0, 0, 1]."""
    return np.arange(len(lengths)).repeat(np.asarray(lengths, np.intp))


def flatten(documents: list[Document]) -> FlatText:
    """Lay all sentences end to end."""
    sentences = [sentence.words for sentence in sentences_of(documents)]
    words, word = number_distinct(chain.from_iterable(sentences))
    opens = []  # does a sentence begin a document, or a new stretch of a long one?
    for document in documents:
        size = CONTEXT_TOKENS
        for tokens, *_ in document:
            opens.append(size >= CONTEXT_TOKENS)
            size = len(tokens) + (0 if opens[-1] else size)
    sentence = owners(list(map(len, sentences)))
    plain = list(map(plain_spelling, words))
    return FlatText(plain, word, sentence, np.cumsum(opens, dtype=np.intp)[sentence] - 1)


def ranges(start: Array, end: Array) -> tuple[Array, Array]:
    """List all the indices from each start up to its end: the range's number, and the index."""
    owner = owners(end - start)
    return owner, np.arange(len(owner)) + (end - (end - start).cumsum())[owner]


def part_of(text: FlatText, tokens: Array, lower: bool = False) -> FlatText:
    """Keep only these tokens, which must be whole sentences; in lower case if that is asked for."""
    used = np.bincount(text.word[tokens], minlength=len(text.words)) > 0
    words = np.array(text.words, object)[used].tolist()
    word = (np.cumsum(used) - 1)[text.word[tokens]]
    spelt = list(map(str.lower, words)) if lower else words
    return FlatText(spelt, word, text.sentence[tokens], text.document[tokens])
