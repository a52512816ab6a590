import keras
import numpy as np
import pytest
import tensorflow as tf

from nerlab import Entity, Sentence
from nerlab.corpus.types import sentences_of
from nerlab.evaluation.scores import entity_scores
from nerlab.experiments.rnn_study import grid_taggers
from nerlab.models.recurrent import both_ways
from nerlab.models.rnn import RnnTagger, starting_table
from nerlab.models.rnn_inputs import length_batches, number_labels, pad_ids
from nerlab.models.rnn_network import Architecture, build_network
from nerlab.models.rnn_training import train_epochs
from nerlab.models.updates import Schedule
from nerlab.models.word2vec import train_word2vec
from nerlab.resources.vectors import Vectors

TABLE = np.random.default_rng(0).normal(size=(9, 4)).astype("float32")


def test_all_24_are_embedding_then_recurrent_then_time_distributed_dense():
    taggers = grid_taggers(dict.fromkeys(["random", "word2vec", "pretrained"]), seed=0)
    assert len(taggers) == 24
    for name, tagger in taggers.items():
        tagger.learned = {"vocabularies": [{}], "labels": {"O": 0, "S-X": 1}}
        embedding, recurrent, *top = [x for x in tagger.network(TABLE).layers if x.weights]
        assert type(embedding) is keras.layers.Embedding
        assert [type(x) for x in top] == [keras.layers.TimeDistributed] * 2
        assert [type(x.layer) for x in top] == [keras.layers.Dense] * 2
        cell = recurrent.forward_layer
        assert isinstance(cell, getattr(keras.layers, kind := tagger.shape.cell))
        assert name.endswith(f" {kind}-{cell.units} Dense-{top[0].layer.units}")


def test_the_fused_lstm_has_the_stock_layers_states_and_gradients():
    rng = np.random.default_rng(0)
    inputs, mask = tf.constant(rng.normal(size=(3, 7, 4)), "float32"), tf.sequence_mask([7, 1, 3])
    pull = rng.normal(size=(3, 7, 12)).astype("float32") * mask.numpy()[:, :, None]
    stock = keras.layers.Bidirectional(keras.layers.LSTM(6, return_sequences=True))
    fused, outcomes = both_ways("LSTM", 6), []
    for layer in (stock, fused):
        layer(inputs, mask=mask)
    stock.set_weights([rng.normal(size=w.shape) + (w.ndim == 1) for w in stock.get_weights()])
    fused.set_weights(stock.get_weights())
    for layer in (stock, fused):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            pulled = layer(inputs, mask=mask) * pull
        weights = [weight.value for weight in layer.trainable_variables]
        outcomes.append([pulled, *tape.gradient(pulled, [inputs, *weights])])
    for theirs, ours in zip(*outcomes, strict=True):
        assert ours.numpy() == pytest.approx(theirs.numpy(), abs=1e-4)


@pytest.mark.parametrize("cell", ["SimpleRNN", "LSTM"])
def test_padding_changes_neither_predictions_nor_loss_nor_updates(cell):
    ids = np.array([[[2, 2], [3, 3], [4, 2]]], dtype="int32")
    labels = np.array([[1, 0, 2]], dtype="int32")
    outcomes = []
    for extra in (0, 5):
        keras.utils.set_random_seed(0)
        network = build_network(Architecture(cell, 4, 8), TABLE, [4], labels=3, dropout=0.0)
        batch = np.pad(ids, ((0, 0), (0, extra), (0, 0))), np.pad(labels, ((0, 0), (0, extra)))
        before = network(batch[0]).numpy()
        assert before.shape == (1, 3 + extra, 3)
        epochs = train_epochs(network, [batch], Schedule(3, word_dropout=0), seed=0)
        losses = [epoch["loss"] for epoch in epochs]
        assert losses[0] == pytest.approx(-np.log(before[0, range(3), labels[0]]).mean(), rel=1e-4)
        outcomes.append([*before[0, :3].flat, *losses, *network(batch[0]).numpy()[0, :3].flat])
    assert outcomes[0] == pytest.approx(outcomes[1], abs=1e-4)


def test_labels_count_from_zero_and_are_padded_with_o():
    tags = [["S-LOC"], ["B-PER", "E-PER", "O"]]
    labels = number_labels(tags)
    assert labels == {"O": 0, "B-PER": 1, "E-PER": 2, "S-LOC": 3}
    assert pad_ids(tags, labels, labels["O"]).tolist() == [[3, 0, 0], [1, 2, 0]]


def test_batches_hold_every_sentence_once(train):
    sentences = sentences_of(train)
    batches = list(length_batches([len(s.words) for s in sentences], 16))
    assert sorted(index for batch in batches for index in batch) == list(range(len(sentences)))
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(len(sentences[i].words) for i in batch) <= 16


def test_cased_vectors_start_the_lower_cased_words():
    table = starting_table({"apple": 2, "new": 3}, Vectors(["Apple", "apple"], TABLE[:2]), 50, 0)
    assert table[2].tolist() == TABLE[0].tolist()
    assert abs(table[3]).max() <= 0.05


def test_an_unseen_word_is_tagged_by_its_vector_and_a_long_sentence_is_not_cut():
    words = [f"{kind}{number}" for kind in ("city", "verb") for number in range(21)]
    vectors = Vectors(words, np.repeat(np.array([[2, 0], [0, 2]], dtype="float32"), 21, axis=0))
    train = [
        Sentence(tuple(f"{'city' if i == at else 'verb'}{n}" for i in range(4)), (), (), (city,))
        for n in range(20)
        for at in range(4)
        for city in [Entity(at, at + 1, "LOC")]
    ]
    tagger = RnnTagger(Architecture("LSTM", 8, 8), vectors, schedule=Schedule(word_dropout=0))
    tagger.fit([train], [train])
    long = Sentence(("verb20",) * 300 + ("city20",))
    assert tagger.predict([[long, train[0]]]) == [[(300, 301, "LOC")], [(0, 1, "LOC")]]
    assert "city20" not in tagger.learned["vocabularies"][0]


def test_it_keeps_its_best_epoch_and_repeats_exactly(train, valid):
    first, second = (RnnTagger(Architecture("SimpleRNN", 16, 16)) for _ in range(2))
    first.fit(train, valid)
    second.fit(train, valid)
    assert all(map(np.array_equal, first.learned["weights"], second.learned["weights"]))
    best = max(epoch["valid_f1"] for epoch in first.learned["history"])
    assert entity_scores(valid, first.predict(valid))["f1"] == best > 0


def test_word2vec_follows_its_seed(train):
    first, again, other = (train_word2vec(train, 8, seed).table for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
