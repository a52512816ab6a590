"""The shape of a word."""

from itertools import groupby


def character_shape(char: str) -> str:
    """Turn a capital into X, a small letter into x and a digit into d; anything else stays."""
    return "X" if char.isupper() else "x" if char.islower() else "d" if char.isdigit() else char


ASCII_SHAPES = "".join(character_shape(chr(code)) for code in range(128))  # a table is quicker


def word_shape(word: str) -> str:
    """Return the shape of each character: `McLaren-2` gives `XxXxxxx-d`."""
    return word.translate(ASCII_SHAPES) if word.isascii() else "".join(map(character_shape, word))


def short_word_shape(word: str) -> str:
    """Return the shape with every run cut to one character: `McLaren-2` gives `XxXx-d`."""
    return "".join([char for char, _ in groupby(word_shape(word))])
