"""Putting other names into a story, so that the student must judge them by their context."""

import random
from collections import defaultdict
from collections.abc import Iterator

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Document, sentences_of

SWAPPED_TAGS = ("B-PER", "E-PER", "S-PER", "S-LOC", "S-ORG")  # a word of these can stand alone


def swappable_words(documents: list[Document]) -> Iterator[tuple[str, str]]:
    for words, _, _, entities in sentences_of(documents):
        for word, tag in zip(words, entities_to_tags(entities, len(words), "BIOES"), strict=True):
            if tag in SWAPPED_TAGS and word.istitle() and word.isalpha():
                yield word, tag


def name_pools(documents: list[Document]) -> dict[str, list[str]]:
    """The distinct words with each tag."""
    pools = defaultdict(list)
    for word, tag in dict.fromkeys(swappable_words(documents)):
        pools[tag].append(word)
    return dict(pools)


def with_swaps(document: Document, pools: dict[str, list[str]], rng: random.Random) -> Document:
    """Half of the names give way to others with the same tag, at all their mentions."""
    swaps: dict[str, str] = {}
    for word, tag in swappable_words([document]):
        if word not in swaps:
            swaps[word] = rng.choice(pools[tag]) if rng.random() < 0.5 else word
            swaps[word.upper()] = swaps[word].upper()
    return [s._replace(words=tuple(swaps.get(word, word) for word in s.words)) for s in document]
