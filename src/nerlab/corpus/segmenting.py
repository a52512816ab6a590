"""From raw texts to sentences of tokens, each with its exact place in its text."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText, number_distinct, owners, plain_spelling
from nerlab.corpus.lines import sentence_breaks
from nerlab.corpus.tokens import rejoined, spaced_tokens
from nerlab.corpus.types import Array

PASSAGE_CHARACTERS = 8000  # how far a model looks for other mentions: a long news story
OTHER, STOP, WEAK_STOP, COMMA, CLOSER, OPENER = range(6)
ROLES = (
    {".": STOP, ",": COMMA}
    | dict.fromkeys(["!", "?", "...", "..", "。"], WEAK_STOP)
    | dict.fromkeys("\"')]", CLOSER)
    # After `U.S.` or `Inc.`, these show that the full stop also ended a sentence.
    | dict.fromkeys(["The", "He", "She", "It", "They", "We", "But", "This", "In", "His"], OPENER)
)


class Segmented(NamedTuple):
    """Tokens, with each text as one document, and each token's offsets in its text."""

    flat: FlatText
    start: Array
    end: Array


def after(flags: Array) -> Array:
    """Flag the tokens that follow a flagged one."""
    following = np.zeros(len(flags), bool)
    following[1:] = flags[:-1]
    return following


def sentence_openings(words: list[str], word: Array, attached: Array) -> Array:
    """Flag the tokens that begin a sentence, going by punctuation alone."""
    role = np.fromiter(map(ROLES.get, words, repeat(OTHER)), np.int8)[word]
    abbreviation = np.fromiter(map(str.endswith, words, repeat(".")), bool)[word]
    stop = (role == STOP) | (role == WEAK_STOP)
    if not np.count_nonzero((stop | abbreviation)[:-1]):
        return np.zeros(len(word), bool)  # as in most short texts
    small = np.fromiter(map(str.islower, words), bool)[word]
    closing = (role == CLOSER) & attached
    ended = stop
    for _ in range(2):  # as in: ...today.")
        ended = ended | after(ended) & closing
    goes_on = closing | stop | (role == COMMA) | small & ~after(role == STOP)
    return np.asarray(after(ended) & ~goes_on & ~attached | after(abbreviation) & (role == OPENER))


def locate(by_text: list[list[str]]) -> tuple[Segmented, Array]:
    """Lay spaced tokens flat, a sentence for each text; also return where their spaces begin."""
    spaced, number = number_distinct(chain.from_iterable(by_text))
    bare = list(map(str.lstrip, spaced))
    distinct, word_of = number_distinct(bare)
    document = owners(list(map(len, by_text)))
    spaced_length, length = (np.fromiter(map(len, t), np.intp)[number] for t in (spaced, bare))
    reach = spaced_length.cumsum()  # with all tokens laid end to end
    end = reach - (reach - spaced_length)[document.searchsorted(np.arange(len(by_text)))[document]]
    flat = FlatText(
        [plain_spelling(rejoined(word)) for word in distinct], word_of[number], document, document
    )
    return Segmented(flat, end - length, end), end - spaced_length


def line_openings(tokens: Segmented, starts: list[list[int]]) -> Array:
    """Flag the tokens that are the first at or after one of their text's `starts`."""
    place = (tokens.flat.document << 32) + tokens.end
    wanted = (owners(list(map(len, starts))) << 32) + np.fromiter(chain(*starts), np.intp)
    opens = np.zeros(len(place) + 1, bool)
    opens[place.searchsorted(wanted, "right")] = True
    return opens[:-1]


def in_sentences(tokens: Segmented, opens: Array) -> Segmented:
    """Number the tokens' sentences, given flags for the tokens that begin one."""
    (words, word, _, document), start, end = tokens
    return Segmented(FlatText(words, word, opens.cumsum() - 1, document), start, end)


def segment(texts: Sequence[str]) -> Segmented:
    """Cut all the texts at once."""
    tokens, space_start = locate(list(map(spaced_tokens, texts)))
    attached = (space_start == tokens.start) & (tokens.start > 0)
    opens = sentence_openings(tokens.flat.words, tokens.flat.word, attached)
    return in_sentences(tokens, opens | line_openings(tokens, list(map(sentence_breaks, texts))))
