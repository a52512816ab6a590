"""The assignment's twenty features in its order, and four of our own."""

from nerlab.assignment.attributes import Feature, SentenceFeature, WordFeature
from nerlab.assignment.context import match_last_words, shape_pattern, starts_sentence
from nerlab.assignment.shapes import short_word_shape, word_shape
from nerlab.assignment.spelling import has_digit, is_upper_digit_dash, prefixes, stem, suffixes
from nerlab.gazetteer.matching import Gazetteer


def assignment_features(gazetteer: Gazetteer, stopwords: set[str]) -> list[Feature]:
    """List the twenty features. Each says what its name says, and nothing more."""
    return [
        WordFeature("stem", stem),
        SentenceFeature("POS tag", lambda sentence: sentence.pos),
        SentenceFeature("chunk tag", lambda sentence: sentence.chunks),
        SentenceFeature("start of sentence", starts_sentence),
        SentenceFeature("end of sentence", lambda sentence: starts_sentence(sentence)[::-1]),
        WordFeature("starts with a capital", lambda word: word[0].isupper()),
        WordFeature("word shape", word_shape),
        WordFeature("short word shape", short_word_shape),
        WordFeature("contains a digit", has_digit),
        WordFeature("contains a hyphen", lambda word: "-" in word),
        WordFeature("upper case, digit and dash", is_upper_digit_dash),
        WordFeature("prefixes", prefixes),
        WordFeature("suffixes", suffixes),
        WordFeature("all upper case", str.isupper),  # NATO, and also U.S.
        WordFeature("stopword", lambda word: word.lower() in stopwords),
        WordFeature("neighbouring words", str.lower, offsets=(-2, -1, 1, 2)),
        WordFeature("only capital letters", lambda word: word.isupper() and word.isalpha()),
        WordFeature("neighbours' short shapes", short_word_shape, offsets=(-1, 1)),
        WordFeature("neighbours' shapes", word_shape, offsets=(-1, 1)),
        SentenceFeature(
            "in the gazetteer", lambda s: [p != "O" for p in gazetteer.places(s.words)]
        ),
    ]


def extra_features(gazetteer: Gazetteer) -> list[Feature]:
    """List the features that we add after those. To try one of your own, add a line."""
    return [
        WordFeature("the word itself", str.lower),
        SentenceFeature("pattern of three shapes", shape_pattern),
        SentenceFeature("place in a gazetteer name", lambda s: gazetteer.places(s.words)),
        SentenceFeature("that name's last word", lambda s: match_last_words(s, gazetteer)),
    ]
