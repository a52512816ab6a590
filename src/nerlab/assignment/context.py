"""Features that need the rest of the sentence."""

from nerlab.assignment.shapes import short_word_shape
from nerlab.corpus.types import Sentence
from nerlab.gazetteer.matching import Gazetteer


def starts_sentence(sentence: Sentence) -> list[bool]:
    """Mark the first token."""
    return [index == 0 for index in range(len(sentence.words))]


def shape_pattern(sentence: Sentence) -> list[str]:
    """Join each token's short shape to its neighbours': `x Xx x` is a lone capital."""
    shapes = ["START", *map(short_word_shape, sentence.words), "END"]
    return [" ".join(shapes[index : index + 3]) for index in range(len(sentence.words))]


def match_last_words(sentence: Sentence, gazetteer: Gazetteer) -> list[str | bool]:
    """Give each token in a gazetteer name that name's last word, such as `bank` or `river`."""
    last_words: list[str | bool] = [False] * len(sentence.words)
    for start, end, _ in gazetteer.find(sentence.words):
        last_words[start:end] = [sentence.words[end - 1].lower()] * (end - start)
    return last_words
