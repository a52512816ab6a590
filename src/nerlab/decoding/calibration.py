"""Making confidence honest: of the entities given 0.8, about 80% should be right."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Decoding
from nerlab.decoding.spans import Spans, are_right
from nerlab.evaluation.counts import ratios

POWERS = range(-2, 4)  # of two: the temperatures that are tried first


def sigmoid(log_odds: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


class Calibration(NamedTuple):
    """A temperature for the scores, then a logistic regression on the entities' log odds."""

    temperature: float = 1.0
    slope: float = 1.0
    bias: float = 0.0
    document_slope: float = 0.0  # on the document's mean: doubts about others show a hard text

    def confidence(self, decoding: Decoding, text: FlatText) -> Array:
        """Return each decoded entity's calibrated probability."""
        own = decoding.log_odds(self.temperature)
        means = document_means(own, text.document[decoding.start])
        return sigmoid(self.slope * own + self.document_slope * means + self.bias)


def document_means(values: Array, document: Array) -> Array:
    """Replace each value by the mean of those in its document."""
    return np.asarray(np.bincount(document, values)[document] / np.bincount(document)[document])


def platt_scaling(
    log_odds: Array, right: Array, *others: Array, weights: Array | float = 1.0
) -> tuple[float, ...]:
    """Fit a logistic regression to the log odds, and any other columns, by Newton's method.

    Return the loss, the slope, the bias, and the others' slopes.
    """
    x = np.column_stack([log_odds, np.ones(len(right)), *others])
    # Two made-up entities at either end keep a handful of real ones from giving certainty.
    x = np.vstack([x, np.array([[end, 1, *map(np.mean, others)] for end in (-4, 4)])])
    y, weights = np.append(right, [0.2, 0.8]), np.append(weights * np.ones(len(right)), [1, 1])
    line = np.zeros(x.shape[1])
    for _ in range(25):
        p = sigmoid(x @ line)
        curvature = x.T * (weights * p * (1 - p)) @ x + 1e-6 * np.eye(len(line))
        line += np.linalg.solve(curvature, x.T @ (weights * (y - p)))
    return float(weights @ (np.logaddexp(0, x @ line) - y * (x @ line))), *line.tolist()


def best_threshold(chance: Array, right: Array, true: int) -> tuple[float, float]:
    """Return the best F1, and the least probability to keep for it, which is half that F1."""
    f1 = 0.0
    for _ in range(5):
        kept = chance >= (least := f1 / 2)
        f1 = ratios(int(right[kept].sum()), int(kept.sum()), int(true))["f1"]
    return f1, least


def calibrate(
    decoding: Decoding, truth: Spans, document: Array | None = None, weights: Array | float = 1.0
) -> Calibration:
    """Find the calibration that best predicts which of the entities are true.

    Give each entity's `document` only if the text is of several kinds, easy and hard.
    """
    right = are_right(decoding.start, decoding.end, decoding.label, truth)

    @cache
    def fit(power: float) -> tuple[float, ...]:
        own = decoding.log_odds(2.0**power)
        means = [] if document is None else [document_means(own, document)]
        return platt_scaling(own, right, *means, weights=weights)

    def loss(power: float) -> tuple[float, float]:
        return fit(power)[0], abs(power)

    best: float = min(POWERS, key=loss)
    for step in (0.5, 0.25):
        best = min(best - step, best, best + step, key=loss)
    return Calibration(2.0**best, *fit(best)[1:])
