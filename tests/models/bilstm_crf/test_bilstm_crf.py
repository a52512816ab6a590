from itertools import pairwise, product

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import logsumexp

from nerlab.corpus.flat import flatten
from nerlab.evaluation.scores import entity_scores
from nerlab.models.baselines.window import vector_table
from nerlab.models.bilstm_crf.model import BiLstmCrf
from nerlab.models.bilstm_crf.network import CrfLayer, letter_codes
from nerlab.resources.vectors import Vectors

VECTORS = Vectors(["the", "peru"], np.eye(2, dtype=np.float32))


@pytest.mark.parametrize(("lengths", "scale"), [([4, 1, 2, 3], 1), ([1], 1), ([4, 3], 60)])
def test_the_loss_and_its_gradient_agree_with_brute_force(lengths, scale):
    rng, shape = np.random.default_rng(0), (len(lengths), max(lengths))
    scores = tf.constant(scale * rng.normal(size=(*shape, 3)), "float32")
    tags, moves = rng.integers(3, size=shape), rng.normal(size=(3, 3))
    real = (np.arange(shape[1]) < np.array(lengths)[:, None]).astype(np.float32)
    layer = CrfLayer(3)
    layer.transitions.assign(moves)
    with tf.GradientTape() as tape:
        tape.watch(scores)
        losses = layer(scores, tags, real)
    gradients = tape.gradient(losses, scores).numpy()
    for row, length in enumerate(lengths):
        paths = list(product(range(3), repeat=length))
        totals = np.array(
            [
                scores.numpy()[row, range(length), path].sum()
                + sum(moves[p] for p in pairwise(path))
                for path in paths
            ]
        )
        logs, truth = totals - logsumexp(totals), tags[row, :length]
        assert float(losses[row]) == pytest.approx(-logs[paths.index(tuple(truth))], rel=1e-4)
        marginals = np.tensordot(np.exp(logs), np.eye(3)[np.array(paths)], 1)
        assert gradients[row, :length] == pytest.approx(marginals - np.eye(3)[truth], abs=1e-3)
        assert not gradients[row, length:].any()


def test_a_long_word_keeps_both_ends():
    codes = letter_codes(["Å", "counterrevolutionaries"])
    assert [bytes(row.tolist()).rstrip(b"\0") for row in codes] == [b"\1?\2", b"\1counteronaries\2"]


@pytest.mark.parametrize("whole", [True, False])
def test_it_learns_and_padding_changes_no_score(lexicon, train, valid, whole):
    resources = lexicon | {"vectors": vector_table(VECTORS)}
    tagger = BiLstmCrf(resources=resources, characters=whole, crf=whole, units=16, epochs=12)
    tagger.fit(train, valid)
    assert entity_scores(valid, tagger.predict(valid))["f1"] > 0.5
    assert tagger.state_.transitions.any() == whole
    short = min(valid[0], key=lambda sentence: len(sentence.words))
    alone = tagger.scores(flatten([[short]]))
    assert tagger.scores(flatten([[short], *valid]))[: len(alone)] == pytest.approx(alone, abs=1e-4)
