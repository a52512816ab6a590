"""Varying the training text, for things that users' text has and the corpus lacks."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Document, sentences_of

STRETCH = 30  # sentences that are copied, or not, together
COMMON = 30  # a word this frequent in training will not be new to the model elsewhere
SWAPPED_TAGS = ("B-PER", "E-PER", "S-PER", "S-LOC", "S-ORG")  # a word of these can stand alone


def typo_copies(documents: list[Document], seed: int) -> list[Document]:
    """Copy a third of the text, with a typo in many names.

    The lexicon knows nearly every name of its own era. Without these copies a model would never
    learn what to do with one that is newer.
    """
    rng, common = random.Random(seed), common_words(documents)
    stretches = [
        d[start : start + STRETCH] for d in documents for start in range(0, len(d), STRETCH)
    ]
    return [with_typos(stretch, common, rng) for stretch in stretches[1::3]]


def common_words(documents: list[Document]) -> set[str]:
    """Return the lower-cased words that are frequent."""
    frequency = Counter(word.lower() for s in sentences_of(documents) for word in s.words)
    return {word for word, count in frequency.items() if count >= COMMON}


def with_typos(document: Document, common: set[str], rng: random.Random) -> Document:
    """Give half of the rarer names an extra letter, the same one at each mention."""
    names = {w for s in document for e in s.entities for w in s.words[e.start : e.end]}
    typos = {
        name.lower(): (rng.randrange(2, len(name) - 1), rng.choice("jkqvwxz"))
        for name in sorted(names)
        if len(name) > 3 and name[0].isupper() and name.lower() not in common
        if rng.random() < 0.5
    }
    return [s._replace(words=tuple(with_typo(w, typos) for w in s.words)) for s in document]


def with_typo(word: str, typos: dict[str, tuple[int, str]]) -> str:
    """Put the word's extra letter in, if it has one."""
    if word.islower() or word.lower() not in typos:
        return word
    place, letter = typos[word.lower()]
    return word[:place] + (letter.upper() if word.isupper() else letter) + word[place:]


def swappable_words(documents: list[Document]) -> Iterator[tuple[str, str]]:
    """Give each word of a name that another word could replace, with its tag."""
    for words, _, _, entities in sentences_of(documents):
        for word, tag in zip(words, entities_to_tags(entities, len(words), "BIOES"), strict=True):
            if tag in SWAPPED_TAGS and word.istitle() and word.isalpha():
                yield word, tag


def name_pools(documents: list[Document]) -> dict[str, list[str]]:
    """Return the distinct words with each tag."""
    pools = defaultdict(list)
    for word, tag in dict.fromkeys(swappable_words(documents)):
        pools[tag].append(word)
    return dict(pools)


def with_swaps(document: Document, pools: dict[str, list[str]], rng: random.Random) -> Document:
    """Replace half of the names by others with the same tag, at all their mentions."""
    swaps: dict[str, str] = {}
    for word, tag in swappable_words([document]):
        if word not in swaps:
            swaps[word] = rng.choice(pools.get(tag, [word])) if rng.random() < 0.5 else word
            swaps[word.upper()] = swaps[word].upper()
    return [s._replace(words=tuple(swaps.get(word, word) for word in s.words)) for s in document]
