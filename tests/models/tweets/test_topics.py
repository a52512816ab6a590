from collections import Counter
from itertools import product
from math import lgamma

import numpy as np
import pytest
from sklearn.svm import SVC

from nerlab.models.tweets.capitals import fit_capitals
from nerlab.models.tweets.topics import TopicSettings, labeled_lda


def test_the_sampler_agrees_with_the_exact_posterior():
    name, word = np.array([0, 0, 1, 1, 1, 2]), np.array([0, 1, 0, 2, 1, 2])
    allowed = np.array([[1, 0, 0], [1, 1, 1], [0, 1, 1]], bool)
    alpha, beta, expected, total = 0.5, 0.3, np.zeros((3, 3)), 0.0
    for topics in product(*(np.flatnonzero(allowed[n]) for n in name)):
        by_name, by_word = (Counter(zip(x, topics, strict=True)) for x in (name, word))
        weight = np.exp(
            sum(lgamma(count + alpha) - lgamma(alpha) for count in by_name.values())
            + sum(lgamma(count + beta) - lgamma(beta) for count in by_word.values())
            - sum(lgamma(topics.count(topic) + 3 * beta) for topic in range(3))
        )
        np.add.at(expected, (name, list(topics)), weight)
        total += weight
    found, _ = labeled_lda(name, word, allowed, TopicSettings(alpha, beta, sweeps=20_000), seed=0)
    assert found == pytest.approx(expected / total, abs=0.06)
    assert not found[~allowed].any()


def test_the_stored_machine_decides_as_scikit_learns():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(90, 4))
    informative = matrix[:, 0] * matrix[:, 1] > 0
    ours = fit_capitals(matrix, informative)
    machine = SVC(C=np.abs(ours.weights).max(), gamma=ours.gamma)
    expected = machine.fit(matrix, informative).decision_function(matrix + 0.1)
    shift = ours.decision_values(matrix + 0.1) - expected
    assert np.ptp(shift) < 1e-9
    assert np.mean((ours.decision_values(matrix) > 0) == informative) > 0.85
