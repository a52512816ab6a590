"""Which typed spans to give: T-SEG proposes generously, and the least sure are dropped."""

from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.calibration import best_threshold, platt_scaling, sigmoid
from nerlab.decoding.decoding import log_odds
from nerlab.decoding.spans import Spans, are_right

O_PENALTIES = (-1.0, 0.0, 1.0, 2.0, 3.0, 4.0)


class Decision(NamedTuple):
    """How readily spans are proposed, and which of them are kept."""

    o_penalty: float  # taken from the score of `O`
    least: float  # the confidence that an entity needs
    slope: float  # this and the bias calibrate the log odds
    bias: float

    def apply(self, proposed: Spans) -> Spans:
        """Calibrate the spans' confidence, and keep those that are sure enough."""
        confidence = sigmoid(self.slope * log_odds(proposed.confidence) + self.bias)
        return proposed._replace(confidence=confidence).only(confidence >= self.least)


def choose_decision(proposals: dict[float, Spans], truth: Spans) -> Decision:
    """Choose the O penalty, the calibration and the threshold that give the best F1."""
    rated = []
    for o_penalty, proposed in proposals.items():
        right = are_right(*proposed[:3], truth)
        decision = Decision(
            o_penalty, 0.0, *platt_scaling(log_odds(proposed.confidence), right)[1:]
        )
        f1, least = best_threshold(decision.apply(proposed).confidence, right, len(truth.start))
        rated.append((f1, decision._replace(least=least)))
    return max(rated, key=lambda pair: pair[0])[1]


def cross_validated_answers(proposals: dict[float, Spans], truth: Spans, fold: Array) -> Spans:
    """Answer for each fold by the decision that the others choose; each token has a `fold`."""
    answers = []
    for left_out in np.unique(fold):
        others = {o: spans.only(fold[spans.start] != left_out) for o, spans in proposals.items()}
        decision = choose_decision(others, truth.only(fold[truth.start] != left_out))
        given = decision.apply(proposals[decision.o_penalty])
        answers.append(given.only(fold[given.start] == left_out))
    return Spans(*map(np.concatenate, zip(*answers, strict=True)))
