"""Making confidence honest: of the entities given 0.8, about 80% should be right."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import flatten
from nerlab.corpus.types import Array, Document
from nerlab.models.chain import ChainTagger
from nerlab.models.decoding import Decoding, are_right, true_spans

POWERS = range(-2, 4)  # of two: the temperatures that are tried first


def sigmoid(log_odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


class Calibration(NamedTuple):
    """A temperature for the scores, then a straight line through the entities' log odds."""

    temperature: float = 1.0
    slope: float = 1.0
    bias: float = 0.0

    def confidence(self, decoding: Decoding) -> Array:
        return sigmoid(self.slope * decoding.log_odds(self.temperature) + self.bias)


def fit_line(log_odds: Array, right: Array) -> tuple[float, float, float]:
    """Logistic regression by Newton's method: its loss, slope and bias."""
    # Two made-up entities at either end keep a handful of real ones from giving certainty.
    x = np.column_stack([np.append(log_odds, [-4, 4]), np.ones(len(right) + 2)])
    y, line = np.append(right, [0.2, 0.8]), np.zeros(2)
    for _ in range(25):
        p = sigmoid(x @ line)
        line += np.linalg.solve(x.T * (p * (1 - p)) @ x + 1e-6 * np.eye(2), x.T @ (y - p))
    return float(np.sum(np.logaddexp(0, x @ line) - y * (x @ line))), line[0].item(), line[1].item()


def best_threshold(chance: Array, right: Array, true: int) -> tuple[float, float]:
    """The best F1, and the least chance that gives it: an answer helps F1 from half the F1 up."""
    f1 = 0.0
    for _ in range(5):
        kept = chance >= (least := f1 / 2)
        f1 = 2 * int(right[kept].sum()) / max(int(kept.sum() + true), 1)
    return f1, least


def decode(model: ChainTagger, documents: list[Document]) -> Decoding:
    text = flatten(documents)
    return Decoding(model.learned, model.scores(text), text.bounds)


def calibrate(decoding: Decoding, valid: list[Document]) -> Calibration:
    """The calibration that best predicts which of the entities found in `valid` are right."""
    right = are_right(decoding.start, decoding.end, decoding.label, true_spans(valid))
    fit = cache(lambda power: fit_line(decoding.log_odds(2.0**power), right))

    def loss(power: float) -> tuple[float, float]:
        return fit(power)[0], abs(power)

    best: float = min(POWERS, key=loss)
    for step in (0.5, 0.25):
        best = min(best - step, best, best + step, key=loss)
    return Calibration(2.0**best, *fit(best)[1:])
