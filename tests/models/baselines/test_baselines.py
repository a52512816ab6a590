import math
from itertools import pairwise, product

import numpy as np
import pytest

from nerlab import Entity, Sentence
from nerlab.corpus.flat import flatten
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.counts import span_scores
from nerlab.models.baselines.counting import Hmm, MostFrequentTag
from nerlab.models.baselines.token_classifier import UNK, TokenClassifier, analyse, one_hot
from nerlab.models.baselines.window import (
    WindowClassifier,
    WindowSettings,
    make_windows,
    vector_table,
)
from nerlab.resources.vectors import Vectors


def said(text, *entities):
    return Sentence(tuple(text.split()), entities=tuple(Entity(*e) for e in entities))


def fitted(model, sentences):
    model.fit([sentences], [])
    return model


def test_the_most_frequent_tag_ignores_context():
    train = [said("in Jordan", (1, 2, "LOC"))] * 2 + [said("Mr Jordan", (1, 2, "PER"))]
    model = fitted(MostFrequentTag(), train)
    assert model.predict([[said("Mr Jordan"), said("in Peru")]]) == [[Entity(1, 2, "LOC")], []]


def test_the_hmm_ranks_paths_as_the_textbook_joint_probability_does():
    train = [said("a b", (0, 1, "X"))] * 3000 + [said("b a a", (1, 2, "X"))] * 1000
    model = fitted(Hmm(), train + [said("b b", (0, 1, "X"))] * 1000)
    emit = {"O": {"a": 1 / 6, "b": 5 / 6}, "S-X": {"a": 4 / 5, "b": 1 / 5}}
    move = {("^", "O"): 0.2, ("^", "S-X"): 0.8, ("S-X", "O"): 1, ("O", "S-X"): 1 / 6}
    move |= {("O", "$"): 5 / 6}
    words, tags = ("b", "a", "b"), model.state_.tags
    scores, gaps = model.scores(flatten([[Sentence(words), Sentence(("a",))]])), []
    assert scores.shape == (4, 2)
    for length in (2, 3):
        scores = model.scores(flatten([[Sentence(words[:length])]]))
        for path in product(range(2), repeat=length):
            names = [tags[tag] for tag in path]
            joint = math.prod(move.get(pair, 0) for pair in pairwise(["^", *names, "$"]))
            joint *= math.prod(emit[t][w] for t, w in zip(names, words, strict=False))
            # The model leaves out P(word), which is the same for every path.
            joint /= math.prod({"a": 5 / 11, "b": 6 / 11}[w] for w in words[:length])
            ours = scores[range(length), path].sum()
            ours += sum(model.state_.transitions[pair] for pair in pairwise(path))
            gaps.append(math.exp(ours) - joint)
    assert np.abs(gaps).max() < 1e-3


def test_only_word_classes_let_the_hmm_find_an_unknown_name():
    names = [f"{a}{b}son" for a in "ABCDEF" for b in "aeiou"]
    train = [said(f"saw {name}", (1, 2, "PER")) for name in names]
    train += [said(f"saw {name.lower()}s") for name in names] * 2
    test = [[said("saw Nilson"), said("saw nilsons")]]
    assert fitted(Hmm(), train).predict(test) == [[Entity(1, 2, "PER")], []]
    name, noun = fitted(Hmm(classes=False), train).predict(test)
    assert name == noun


def test_the_token_classifier_reads_lemma_and_pos_and_trains_unk(real_data, train):
    model = fitted(TokenClassifier(), sentences_of(train))
    analyses = analyse(flatten([[said("The Mice were running xqzzy")]]))
    assert [lemma for lemma, _ in analyses] == ["the", "mouse", "be", "run", "xqzzy"]
    rows, lemmas = (
        one_hot(analyses, model.state_.lemmas, model.state_.pos_tags).toarray(),
        model.state_.lemmas,
    )
    assert rows.shape == (5, len(lemmas) + len(model.state_.pos_tags))
    assert rows[:, : len(lemmas)].sum(axis=1).tolist() == [1] * 5
    assert rows[4, lemmas.index(UNK)] == 1
    assert np.abs(model.state_.weights[lemmas.index(UNK)]).max() > 0.1
    assert span_scores(train, model.predict(train))["f1"] > 0.7


@pytest.fixture
def one_hot_vectors():
    return vector_table(Vectors(["in", "mr", "jordan", "the"], np.eye(4, dtype=np.float32)))


@pytest.mark.parametrize(("hidden", "separately"), [(0, False), (0, True), (16, False)])
@pytest.mark.parametrize("types", [("LOC", "PER"), ("LOC", "")])
def test_a_window_sees_as_far_as_it_is_told(one_hot_vectors, hidden, separately, types):
    pair = [
        said(f"{clue} the Jordan", *([(2, 3, label)] if label else []))
        for clue, label in zip(("in", "mr"), types, strict=True)
    ]
    for window in (1, 2):
        settings = WindowSettings(window, hidden, True, separately, 5, 0.05, 0)
        found = fitted(
            WindowClassifier(resources=one_hot_vectors, settings=settings), pair * 20
        ).predict([pair])
        assert (found == [list(s.entities) for s in pair]) == (window == 2)


def test_a_window_stops_at_its_sentence(one_hot_vectors):
    _, windows = make_windows(flatten([[said("in the"), said("mr")]]), one_hot_vectors, 1, True)
    assert windows.tolist() == [[-1, 0, 1], [0, 1, -1], [-1, 2, -1]]
