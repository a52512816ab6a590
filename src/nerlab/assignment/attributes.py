"""The two kinds of feature, and how they become the CRF's input."""

import math
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from nerlab.corpus.types import Sentence
from nerlab.errors import InputError

Attributes = dict[str, float]  # all that is true of one token, such as {"stem=run": 1.0}


class WordFeature(NamedTuple):
    """A function of one word, read at these offsets: 0 is the token, -1 the one before it."""

    name: str
    function: Callable[[str], Any]
    offsets: tuple[int, ...] = (0,)


class SentenceFeature(NamedTuple):
    """A function of a whole sentence that gives one value for each token."""

    name: str
    function: Callable[[Sentence], Sequence[Any]]


Feature = WordFeature | SentenceFeature


def as_attributes(name: str, value: Any) -> Attributes:
    """Write a value for CRFsuite: a category (str or int), a list of them, a float or a bool."""
    if isinstance(value, bool):  # the commonest kind. What is false needs no weight
        return {name: 1.0} if value else {}
    if isinstance(value, (str, Integral)):
        return {f"{name}={value}": 1.0}
    if isinstance(value, list):
        return {f"{name}={category}": 1.0 for category in value}
    if not (hasattr(value, "__float__") and math.isfinite(value)):
        raise InputError(f"feature {name!r} gave {value!r}, not a string, list, number or bool")
    return {name: float(value)}  # it multiplies the weight, so keep it near the range 0 to 1


def word_tables(words: set[str], features: list[Feature]) -> dict[int, dict[str, Attributes]]:
    """Work out what each word tells a token from each offset: once, not at its every mention."""
    tables: dict[int, dict[str, Attributes]] = {}
    for feature in features:
        if isinstance(feature, WordFeature):
            for offset in feature.offsets:
                name = f"{feature.name}[{offset:+}]" if offset else feature.name
                table = tables.setdefault(offset, {word: {} for word in words})
                for word in words:
                    table[word] |= as_attributes(name, feature.function(word))
    return tables


def featurize(sentences: list[Sentence], features: list[Feature]) -> Iterator[list[Attributes]]:
    """Give the attributes of every token, one sentence at a time."""
    tables = word_tables({word for sentence in sentences for word in sentence.words}, features)
    sentence_features = [feature for feature in features if isinstance(feature, SentenceFeature)]
    for sentence in sentences:
        tokens: list[Attributes] = [{} for _ in sentence.words]
        for offset, table in tables.items():
            for index, token in enumerate(tokens, start=offset):
                if 0 <= index < len(tokens):  # at the sentence's edge there is no neighbour
                    token |= table[sentence.words[index]]
        for name, function in sentence_features:
            if len(values := function(sentence)) != len(tokens):
                raise InputError(f"feature {name!r} must give one value for each token")
            for token, value in zip(tokens, values, strict=True):
                token |= as_attributes(name, value)
        yield tokens
