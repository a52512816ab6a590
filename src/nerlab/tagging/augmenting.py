"""Varying the training text, for things that users' text has and the corpus lacks."""

import random
from collections import Counter

from nerlab.corpus.types import Document, Entity, Sentence, sentences_of

STRETCH = 30  # sentences that are copied, or not, together
COMMON = 30  # a word this frequent in training will not be new to the model elsewhere
TITLES = ("Mr.", "Mr.", "Mr", "Mrs.", "Mrs", "Ms.", "Ms", "Dr.", "Dr", "Prof.", "Sen.", "Gov.")


def disguised(documents: list[Document], seed: int) -> list[Document]:
    """A third of the text again, with a stray letter in many names.

    The lexicon knows nearly every name of its own era. Without these copies a model would never
    learn what to do with one that is newer.
    """
    rng, common = random.Random(seed), common_words(documents)
    stretches = [
        d[start : start + STRETCH] for d in documents for start in range(0, len(d), STRETCH)
    ]
    return [with_strays(stretch, common, rng) for stretch in stretches[1::3]]


def common_words(documents: list[Document]) -> set[str]:
    frequency = Counter(word.lower() for s in sentences_of(documents) for word in s.words)
    return {word for word, count in frequency.items() if count >= COMMON}


def with_strays(document: Document, common: set[str], rng: random.Random) -> Document:
    """Half of the rarer names get a stray letter, the same one at each mention."""
    names = {w for s in document for e in s.entities for w in s.words[e.start : e.end]}
    strays = {
        name.lower(): (rng.randrange(2, len(name) - 1), rng.choice("jkqvwxz"))
        for name in sorted(names)
        if len(name) > 3 and name[0].isupper() and name.lower() not in common
        if rng.random() < 0.5
    }
    return [s._replace(words=tuple(with_stray(w, strays) for w in s.words)) for s in document]


def with_stray(word: str, strays: dict[str, tuple[int, str]]) -> str:
    if word.islower() or word.lower() not in strays:
        return word
    place, letter = strays[word.lower()]
    return word[:place] + (letter.upper() if word.isupper() else letter) + word[place:]


def with_titles(documents: list[Document], seed: int) -> list[Document]:
    """Put `Mr.` and the like before a few persons. Reuters hardly uses them, so they look like
    first names; by CoNLL's rules they are outside the entity."""
    rng = random.Random(seed)

    def titled(sentence: Sentence) -> Sentence:
        words, entities = sentence.words, sentence.entities
        starts = [e.start for e in entities if e.label == "PER" and words[e.start].istitle()]
        starts = [start for start in starts if not start or words[start - 1].islower()]
        if not starts or rng.random() > 0.1:
            return sentence
        at = rng.choice(starts)
        moved = (Entity(e.start + 1, e.end + 1, e.label) if e.start >= at else e for e in entities)
        return Sentence((*words[:at], rng.choice(TITLES), *words[at:]), entities=tuple(moved))

    return [list(map(titled, document)) for document in documents]
