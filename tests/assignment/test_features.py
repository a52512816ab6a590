import numpy as np
import pytest

from nerlab import InputError, Sentence
from nerlab.assignment.attributes import SentenceFeature, WordFeature, featurize
from nerlab.assignment.feature_list import assignment_features, extra_features
from nerlab.corpus.types import sentences_of
from nerlab.gazetteer.matching import Gazetteer

GAZETTEER = Gazetteer(["U.S. Jets"])
FEATURES = assignment_features(GAZETTEER, {"the"}) + extra_features(GAZETTEER)
WORDS = ("The", "U.S.", "Jets", "F-16", "NATO", "flying")
SENTENCE = Sentence(WORDS, tuple("abcdef"), tuple("uvwxyz"))


def values(step):
    """For each token, the values of one step's feature; `yes` where it is simply true."""
    [tokens] = featurize([SENTENCE], [FEATURES[step - 1]])
    return ["|".join(a.partition("=")[2] or "yes" for a in token) for token in tokens]


def test_the_twenty_features_in_the_assignments_order():
    assert len(FEATURES) == 20 + 4
    assert values(1) == ["the", "u.s.", "jet", "f-16", "nato", "fli"]
    assert (values(2), values(3)) == (list("abcdef"), list("uvwxyz"))
    assert values(7) == ["Xxx", "X.X.", "Xxxx", "X-dd", "XXXX", "xxxxxx"]
    assert values(8) == ["Xx", "X.X.", "Xx", "X-d", "X", "x"]
    assert values(12)[::5] == ["T|Th|The", "f|fl|fly|flyi"]
    assert values(13)[::5] == ["e|he|The", "g|ng|ing|ying"]
    assert values(16)[::5] == ["u.s.|jets", "f-16|nato"]
    assert values(18)[:2] == ["X.X.", "Xx|Xx"]
    assert values(19)[:2] == ["X.X.", "Xxx|Xxxx"]
    assert [values(step)[2] for step in range(21, 25)] == ["jets", "X.X. Xx X-d", "E", "jets"]
    true_for = {
        4: "The",
        5: "flying",
        6: "The U.S. Jets F-16 NATO",
        9: "F-16",
        10: "F-16",
        11: "F-16",
        14: "U.S. F-16 NATO",
        15: "The",
        17: "NATO",
        20: "U.S. Jets",
    }
    for step, words in true_for.items():
        assert [w for w, value in zip(WORDS, values(step), strict=True) if value] == words.split()


def test_cached_words_give_what_a_loop_over_tokens_gives(train):
    sentences, offsets = sentences_of(train), (-3, -1, 2, 40)
    featurized = featurize(sentences, [WordFeature("w", str.upper, offsets)])
    for (words, *_), tokens in zip(sentences, featurized, strict=True):
        assert tokens == [
            {f"w[{o:+}]={words[i + o].upper()}": 1 for o in offsets if 0 <= i + o < len(words)}
            for i in range(len(words))
        ]


def test_no_feature_reads_the_labels(train):
    labelled = sentences_of(train)
    unlabelled = [sentence._replace(entities=()) for sentence in labelled]
    assert list(featurize(labelled, FEATURES)) == list(featurize(unlabelled, FEATURES))


@pytest.mark.parametrize(
    "feature",
    [
        WordFeature("mine", lambda word: None),
        WordFeature("mine", lambda word: float("nan")),
        SentenceFeature("mine", lambda sentence: [True]),
    ],
)
def test_a_faulty_feature_is_named(feature):
    with pytest.raises(InputError, match="'mine'"):
        list(featurize([SENTENCE], [feature]))


@pytest.mark.parametrize(
    ("value", "attributes"),
    [
        (0.25, {"n": 0.25}),
        (np.float32(2), {"n": 2}),
        (np.True_, {"n": 1}),
        (np.int64(7), {"n=7": 1}),
    ],
)
def test_numbers_are_values(value, attributes):
    assert next(featurize([SENTENCE], [WordFeature("n", lambda word: value)]))[0] == attributes
