"""T-CAP: a support vector machine that says whether a tweet's capitals are informative."""

from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.calibration import best_threshold, platt_scaling, sigmoid
from nerlab.decoding.decoding import log_odds
from nerlab.features.keys import text_keys
from nerlab.features.word_columns import ALL_CAPITALS, CAPITAL, SMALL
from nerlab.models.tweets.features import TweetFeatures


def capital_features(features: TweetFeatures) -> Array:
    """Return (tweets, features): how many words have or lack a capital, against their habit."""
    case, usual, habit, mark = (
        features.read(column, "") for column in ("case", "usual_case", "tweet_case", "mark")
    )
    word = (case <= ALL_CAPITALS) & (mark == 0)
    follows_word = np.append(word, False)[features.position("-1")]
    name = np.where(habit > 0, habit > 3, usual > 3)
    common = np.where(habit > 0, habit < 3, (usual > 0) & (usual < 3))
    pronoun = features.read("lower", "") == text_keys(["i"])
    groups = [word, word & follows_word & common, word & ~follows_word, word & name, pronoun]
    guessed = features.read("guessed_sure", "")  # to be a name, without a look at its case
    groups += [word & (guessed > 3), word & follows_word & (guessed == 0)]
    counts = np.add.reduceat(
        np.stack([g & (case == c) for g in groups for c in (SMALL, CAPITAL, ALL_CAPITALS)], 1),
        features.bounds[:-1],
        dtype=float,
    ).reshape(-1, len(groups), 3)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    return np.hstack([np.log1p(counts) / 2, shares]).reshape(len(counts), -1)


class CapitalsSvm(NamedTuple):
    """An RBF machine: its support vectors (vectors, features), their weights, bias and gamma."""

    vectors: Array
    weights: Array
    bias: float
    gamma: float

    def decision_values(self, matrix: Array) -> Array:
        """Return a value for each tweet: above zero, its capitals are informative."""
        vectors = self.vectors
        distances = (matrix**2).sum(1)[:, None] - 2 * matrix @ vectors.T + (vectors**2).sum(1)
        return np.asarray(np.exp(-self.gamma * distances) @ self.weights + self.bias)


def fit_capitals(matrix: Array, informative: Array) -> CapitalsSvm:
    """Fit the machine; cross-validation chooses the penalty, the kernel's width and the bias."""
    from sklearn.model_selection import GridSearchCV, cross_val_predict
    from sklearn.svm import SVC

    search = GridSearchCV(SVC(), {"C": [1, 4], "gamma": [0.03, 0.1, 0.3]}, scoring="roc_auc", cv=3)
    machine = search.fit(matrix, informative).best_estimator_
    unseen = cross_val_predict(machine, matrix, informative, method="decision_function")
    _, slope, bias = platt_scaling(unseen, informative)
    _, least = best_threshold(sigmoid(slope * unseen + bias), informative, informative.sum())
    edge = (log_odds(np.array(least)) - bias) / slope  # the decision value that is best for F1
    bias = (machine.intercept_ - edge).item()
    return CapitalsSvm(machine.support_vectors_, machine.dual_coef_[0], bias, machine.gamma)


def cap_column(values: Array, features: TweetFeatures) -> Array:
    """Give each token its tweet's verdict: no, unsure or yes."""
    return np.asarray(np.digitize(values, [-0.3, 0.7])[features.text.sentence])
