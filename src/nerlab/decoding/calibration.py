"""Making confidence honest: of the entities given 0.8, about 80% should be right."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Decoding
from nerlab.decoding.spans import Spans, are_right
from nerlab.evaluation.counts import ratios

POWERS = range(-2, 4)  # of two: the temperatures that are tried first


def sigmoid(log_odds: Array) -> Array:
    """Turn log odds into probabilities."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


class Calibration(NamedTuple):
    """A temperature for the scores, then a straight line through the entities' log odds."""

    temperature: float = 1.0
    slope: float = 1.0
    bias: float = 0.0

    def confidence(self, decoding: Decoding) -> Array:
        """Return each decoded entity's calibrated probability."""
        return sigmoid(self.slope * decoding.log_odds(self.temperature) + self.bias)


def platt_scaling(log_odds: Array, right: Array) -> tuple[float, float, float]:
    """Fit a logistic regression to the log odds by Newton's method; return loss, slope, bias."""
    # Two made-up entities at either end keep a handful of real ones from giving certainty.
    x = np.column_stack([np.append(log_odds, [-4, 4]), np.ones(len(right) + 2)])
    y, line = np.append(right, [0.2, 0.8]), np.zeros(2)
    for _ in range(25):
        p = sigmoid(x @ line)
        line += np.linalg.solve(x.T * (p * (1 - p)) @ x + 1e-6 * np.eye(2), x.T @ (y - p))
    return float(np.sum(np.logaddexp(0, x @ line) - y * (x @ line))), line[0].item(), line[1].item()


def best_threshold(chance: Array, right: Array, true: int) -> tuple[float, float]:
    """Return the best F1, and the least probability to keep for it, which is half that F1."""
    f1 = 0.0
    for _ in range(5):
        kept = chance >= (least := f1 / 2)
        f1 = ratios(int(right[kept].sum()), int(kept.sum()), int(true))["f1"]
    return f1, least


def calibrate(decoding: Decoding, truth: Spans, judged: Array | slice = slice(None)) -> Calibration:
    """Find the calibration that best predicts which of the `judged` entities are true."""
    right = are_right(decoding.start, decoding.end, decoding.label, truth)[judged]
    fit = cache(lambda power: platt_scaling(decoding.log_odds(2.0**power)[judged], right))

    def loss(power: float) -> tuple[float, float]:
        return fit(power)[0], abs(power)

    best: float = min(POWERS, key=loss)
    for step in (0.5, 0.25):
        best = min(best - step, best, best + step, key=loss)
    return Calibration(2.0**best, *fit(best)[1:])
