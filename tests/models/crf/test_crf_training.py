from collections import Counter

import numpy as np
import pytest
from sklearn_crfsuite import CRF

from nerlab.decoding.decoding import Chain
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.features.templates import ABSENT
from nerlab.models.crf.trainer import Examples, Schedule, number_attributes, train_crf
from nerlab.models.crf.weights import add_weights

TAGS, PLAIN = ["A", "B", "O"], Schedule(epochs=30, rate=0.3, dropout=0, margin=0)


@pytest.fixture(scope="module")
def examples():
    """Tags that tend to repeat, each with a word that often gives it away."""
    rng = np.random.default_rng(0)
    truth = np.cumsum(rng.random(3000) < 0.3) % 3
    words = np.where(rng.random(3000) < 0.6, truth, rng.integers(0, 3, 3000))
    return Examples(
        number_attributes(["word"], lambda _: 1 + words, np.ones(3000)),
        truth,
        np.zeros((3000, 3)),
        np.arange(0, 3001, 6),
    )


def keys_of(examples):
    return examples.attributes.keys[examples.attributes.rows[:, 0]]


def probabilities(examples, schedule):
    weights = train_crf(examples, Chain(TAGS, np.zeros((3, 3))), ["word"], schedule, seed=0)
    scores = examples.base_scores.astype(np.float32)
    add_weights(scores, keys_of(examples), weights.index)
    return tag_probabilities(scores, weights.transitions, examples.bounds)[0]


def test_it_reaches_crfsuites_optimum_from_any_head_start(examples):
    words = keys_of(examples).astype(str).reshape(-1, 6, 1).tolist()
    crf = CRF(c2=0.001, all_possible_states=True, all_possible_transitions=True)
    crf.fit(words, np.array(TAGS)[examples.truth].reshape(-1, 6).tolist())
    theirs = [[token[tag] for tag in TAGS] for s in crf.predict_marginals(words) for token in s]
    assert probabilities(examples, PLAIN) == pytest.approx(np.array(theirs), abs=0.03)
    misled = examples._replace(base_scores=examples.base_scores + [2, 0, -1])
    assert probabilities(misled, PLAIN) == pytest.approx(np.array(theirs), abs=0.03)


def test_a_margin_against_o_gives_more_entities(examples):
    plain, bold = (probabilities(examples, PLAIN._replace(miss_margin=m)) for m in (0, 2))
    assert bold[:, 2].mean() < plain[:, 2].mean() - 0.05


@pytest.mark.parametrize("most", [5, 1000])
def test_the_most_used_attributes_are_kept_at_their_tokens(most):
    rng = np.random.default_rng(0)
    keys, worth = rng.integers(1, 60, (100, 2)) * [1, -1], rng.random(100)
    keys[::7, 1] = ABSENT
    use = Counter()
    for token, key in np.ndenumerate(keys):
        use[key] += worth[token[0]] * (key != ABSENT)
    wanted = [key for key, total in use.most_common(most) if total > 0.5]
    kept, rows = number_attributes([0, 1], keys.T.__getitem__, worth, 0.5, most)
    assert kept.tolist() == wanted
    assert (np.append(kept, ABSENT)[rows] == np.where(np.isin(keys, wanted), keys, ABSENT)).all()


def test_our_weights_tag_as_crfsuite_does(train, valid, crfsuite_beside_ours):
    theirs, ours = crfsuite_beside_ours(train, valid)
    assert ours == theirs
    assert any(theirs)
