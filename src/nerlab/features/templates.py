"""Templates: `word@-1 short` joins the word before a token to the token's own short shape."""

from collections.abc import Iterable

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import Table, extend_keys, text_keys
from nerlab.features.surroundings import NOWHERE, surroundings
from nerlab.features.word_columns import AFFIXES, word_columns

Lexicon = dict[str, Table]  # its "words" and its "names"
ABSENT = 0  # the key of a template that says nothing about a token
MAX_CACHED_VALUES = 20_000_000  # at eight bytes each; only a large training set has more


def template_parts(template: str) -> list[tuple[str, str]]:
    """List each part's column and position. The token itself is the position with no name."""
    return [(part.partition("@")[0], part.partition("@")[2]) for part in template.split()]


def template_key(template: str, values: list[Array]) -> Array:
    """Return one key for the template's name and the values of its parts."""
    keys = extend_keys(0, text_keys([template]))
    for value in values:
        keys = extend_keys(keys, value)
    return keys


class TokenFeatures:
    """All that templates can read in a text."""

    def __init__(self, text: FlatText, lexicon: Lexicon, affixes: Iterable[str] = AFFIXES) -> None:
        """Work out every column and position."""
        self.text, self.words = text, word_columns(text.words, lexicon["words"], affixes)
        self.tokens, self.positions = surroundings(text, self.words, lexicon["names"])
        self.positions[""] = np.arange(len(text.word))
        self.values: dict[tuple[str, str], Array] = {}

    def position(self, name: str) -> Array:
        """Return the token at a position. They chain: `fullest.last` ends the fullest mention."""
        if name not in self.positions:
            start, _, step = name.rpartition(".")
            self.positions[name] = np.append(self.positions[step], NOWHERE)[self.position(start)]
        return self.positions[name]

    def read(self, column: str, position: str) -> Array:
        """Return a column's value at a position, for each token; -1 if there is none."""
        if len(self.values) * len(self.text.word) > MAX_CACHED_VALUES:
            self.values.clear()
        if (column, position) not in self.values:
            if position:
                value = np.append(self.read(column, ""), -1)[self.position(position)]
            elif column in self.words:
                value = self.words[column][self.text.word]
            else:
                value = self.tokens[column]
            self.values[column, position] = value
        return self.values[column, position]

    def keys(self, template: str) -> Array:
        """Return each token's attribute; ABSENT where the first part's position is missing."""
        parts = template_parts(template)
        keys = template_key(template, [self.read(*part) for part in parts])
        if position := parts[0][1]:
            keys[self.position(position) == NOWHERE] = ABSENT
        return keys
