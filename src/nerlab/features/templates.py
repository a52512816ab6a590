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


def template_parts(template: str) -> list[tuple[str, str]]:
    """Each part's column and place. The token itself is the place with no name."""
    return [(part.partition("@")[0], part.partition("@")[2]) for part in template.split()]


def template_key(template: str, values: list[Array]) -> Array:
    """One key for the template's name and the values of its parts."""
    keys = extend_keys(0, text_keys([template]))
    for value in values:
        keys = extend_keys(keys, value)
    return keys


class Evidence:
    """All that templates can read in a text."""

    def __init__(self, text: FlatText, lexicon: Lexicon, affixes: Iterable[str] = AFFIXES) -> None:
        """Work out every column and place."""
        self.text, self.words = text, word_columns(text.words, lexicon["words"], affixes)
        self.tokens, self.places = surroundings(text, self.words, lexicon["names"])
        self.places[""] = np.arange(len(text.word))
        self.values: dict[tuple[str, str], Array] = {}

    def place(self, name: str) -> Array:
        """Places chain: `fullest.last` is the last word of the token's fullest mention."""
        if name not in self.places:
            start, _, step = name.rpartition(".")
            self.places[name] = np.append(self.places[step], NOWHERE)[self.place(start)]
        return self.places[name]

    def read(self, column: str, place: str) -> Array:
        """A column's value at a place, for each token; -1 if there is no such place."""
        if (column, place) not in self.values:
            if place:
                value = np.append(self.read(column, ""), -1)[self.place(place)]
            elif column in self.words:
                value = self.words[column][self.text.word]
            else:
                value = self.tokens[column]
            self.values[column, place] = value
        return self.values[column, place]

    def keys(self, template: str) -> Array:
        """Each token's attribute. There is none where the first part's place is missing."""
        parts = template_parts(template)
        keys = template_key(template, [self.read(*part) for part in parts])
        if place := parts[0][1]:
            keys[self.place(place) == NOWHERE] = ABSENT
        return keys
