import keras
import numpy as np
import pytest
from gensim.models import KeyedVectors

from nerlab import Entity, Sentence
from nerlab.assignment.rnn import RnnTagger
from nerlab.assignment.rnn_inputs import number_labels, pad_ids
from nerlab.assignment.rnn_network import Architecture, build_network
from nerlab.assignment.rnn_training import Schedule, train_network
from nerlab.assignment.word2vec import train_word2vec
from nerlab.corpus.batching import length_batches
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores

TABLE = np.random.default_rng(0).normal(size=(9, 4)).astype("float32")


@pytest.mark.parametrize("cell", ["SimpleRNN", "GRU", "LSTM"])
@pytest.mark.parametrize(("depth", "both", "trained"), [(1, True, True), (2, False, False)])
def test_it_is_stock_layers_that_padding_cannot_change(cell, depth, both, trained):
    network = build_network(Architecture(cell, 5, 7, depth, both, trained), TABLE, {}, 3)
    embedding, *recurrent, hidden, top = [layer for layer in network.layers if layer.weights]
    assert (type(embedding), embedding.trainable) == (keras.layers.Embedding, trained)
    assert np.array_equal(embedding.get_weights()[0], TABLE)
    cells = [layer.forward_layer if both else layer for layer in recurrent]
    assert [(type(c), c.units) for c in cells] == [(getattr(keras.layers, cell), 5)] * depth
    assert [(type(x), x.layer.units) for x in (hidden, top)] == [
        (keras.layers.TimeDistributed, units) for units in (7, 3)
    ]
    plain, padded = (network({"words": np.array([ids])}).numpy() for ids in ([2, 3], [2, 3, 0, 0]))
    assert padded[:, :2] == pytest.approx(plain, abs=1e-6)


def test_padding_changes_neither_the_loss_nor_the_updates():
    outcomes = []
    for extra in (0, 5):
        keras.utils.set_random_seed(0)
        network = build_network(Architecture("SimpleRNN", 4, 8, depth=2), TABLE, {}, 3)
        for layer in network.layers:
            layer.rate = 0.0  # no dropout, whose draws depend on the shape
        words, labels = (np.pad([row], [(0, 0), (0, extra)]) for row in ([2, 3, 4], [1, 0, 2]))
        before, rising = network({"words": words}).numpy()[0], iter(range(3)).__next__
        batch = {"words": words}, labels, (words > 0).astype("float32")
        losses = train_network(network, [batch], rising, Schedule(3), seed=0)["loss"]
        assert losses[0] == pytest.approx(-np.log(before[range(3), [1, 0, 2]]).mean(), rel=1e-4)
        outcomes.append([*losses, *network({"words": words}).numpy()[0, :3].flat])
    assert outcomes[0] == pytest.approx(outcomes[1], abs=1e-4)


def test_labels_count_from_zero_and_are_padded_on_the_right_with_the_filler():
    tags = [["B-LOC"], ["B-PER", "I-PER", "O"]]
    labels = number_labels(tags)
    assert labels == {"O": 0, "B-LOC": 1, "B-PER": 2, "I-PER": 3}
    assert pad_ids(tags, labels, filler=9).tolist() == [[1, 9, 9], [2, 3, 0]]


def test_batches_hold_every_sentence_once(train):
    sentences = sentences_of(train)
    batches = length_batches([len(s.words) for s in sentences], 16)
    assert sorted(index for batch in batches for index in batch) == list(range(len(sentences)))
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(len(sentences[i].words) for i in batch) <= 16


def test_an_unseen_word_is_tagged_by_its_vector_and_a_long_sentence_is_not_cut():
    vectors, letters = KeyedVectors(2), "abcdefghijklmnopqrst"
    words = [kind + letter for kind in ("city", "verb") for letter in f"{letters}z"]
    vectors.add_vectors(words, np.repeat([[2, 0], [0, 2]], 21, axis=0))
    train = [
        Sentence(tuple(f"{'city' if i == at else 'verb'}{n}" for i in range(4)), (), (), (city,))
        for n in letters
        for at in range(4)
        for city in [Entity(at, at + 1, "LOC")]
    ]
    tagger = RnnTagger(Architecture("LSTM", 8, 8), vectors)
    tagger.fit([train], [train])
    long = Sentence(("verbz",) * 300 + ("Cityz",))
    assert tagger.predict([[long, train[0]]]) == [[(300, 301, "LOC")], [(0, 1, "LOC")]]
    assert "cityz" not in tagger.word_ids_


def test_it_keeps_its_best_epoch(train, valid):
    tagger = RnnTagger(Architecture("SimpleRNN", 16, 16), schedule=Schedule(30))
    tagger.fit(train, valid)
    scores = tagger.history_["valid_f1"]
    assert entity_scores(valid, tagger.predict(valid))["f1"] == max(scores) > 0
    assert len(scores) == np.argmax(scores) + 4 < 30


def test_word2vec_follows_its_seed(train):
    first, again, other = (train_word2vec(train, 8, seed).vectors for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
