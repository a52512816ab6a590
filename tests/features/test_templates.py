import random

import numpy as np
import pytest

from nerlab import Sentence
from nerlab.corpus.flat import CONTEXT_TOKENS, flatten
from nerlab.features.keys import look_up, make_table, text_keys
from nerlab.features.lexicon.guesses import name_keys
from nerlab.features.template_sets import strong_templates
from nerlab.features.templates import ABSENT, TokenFeatures


def text_of(*documents):
    return flatten([[Sentence(tuple(s.split())) for s in d.split("|")] for d in documents])


def positions(features, name):
    tokens = [*np.array(features.text.words)[features.text.word], None]
    return [tokens[index] for index in features.position(name)]


def test_a_table_is_a_dict():
    rng = random.Random(0)
    truth = {str(rng.random()): rng.randrange(1, 70_000) for _ in range(300)}
    table = make_table(text_keys(truth), {"value": np.array([*truth.values()])})
    asked = [*truth, *map(str, range(300))]
    assert look_up(table, text_keys(asked))["value"].tolist() == [truth.get(k, 0) for k in asked]


def test_places_stay_within_their_sentence_and_story(lexicon):
    features = TokenFeatures(text_of("so Hardy left|met Tom Hardy", "and Hardy won"), lexicon)
    assert positions(features, "+1")[:4] == ["Hardy", "left", None, "Tom"]
    assert positions(features, "fullest.first")[1::6] == ["Tom", "Hardy"]
    assert positions(features, "previous.-1")[5:] == ["so", None, None, None]
    assert positions(features, "next.-1")[1] == "Tom"
    assert (features.keys("word@-1") == ABSENT).tolist() == [True, False, False] * 3


def test_the_longest_name_wins_and_none_crosses_a_sentence(lexicon):
    names = [["new", "york"], ["new", "york", "times"], ["york"]]
    table = make_table(name_keys(names), {"type": np.array([1, 2, 3]), "fame": np.ones(3, int)})
    text = text_of("The New York Times in NEW YORK|New|York|A new york")
    columns = TokenFeatures(text, lexicon | {"names": table}).tokens
    assert columns["name_type"].tolist() == [0, 2, 2, 2, 0, 1, 1, 0, 3, 0, 0, 0]
    assert columns["name_place"].tolist() == [0, 2, 1, 3, 0, 2, 3, 0, 4, 0, 0, 0]


@pytest.mark.parametrize("template", strong_templates())
def test_every_template_varies_and_ignores_other_documents(lexicon, train, template):
    together = TokenFeatures(flatten(train), lexicon).keys(template)
    alone = TokenFeatures(flatten(train[-1:]), lexicon).keys(template)
    assert together[-len(alone) :].tolist() == alone.tolist()
    assert len(set(together) - {ABSENT}) > 1


def test_a_long_document_is_read_in_stretches_of_whole_sentences():
    text = flatten([[Sentence(("a",) * 100)] * 40])
    assert np.bincount(text.document).tolist() == [CONTEXT_TOKENS, CONTEXT_TOKENS, 1000]
