"""The rules of BIOES as scores, for models that judge each token's tag by itself."""

import numpy as np

from nerlab.corpus.types import Array

FORBIDDEN = -60.0


def legal_transitions(tags: list[str]) -> Array:
    """An entity that is open must go on, and no other can."""
    opened = np.array([tag[2:] if tag[0] in "BI" else "" for tag in tags])
    continued = np.array([tag[2:] if tag[0] in "IE" else "" for tag in tags])
    return np.where(opened[:, None] == continued, 0.0, FORBIDDEN)


def within_sentences(scores: Array, tags: list[str], bounds: Array) -> Array:
    """Change the scores, so that no entity is open where a sentence begins or ends."""
    scores[bounds[:-1]] += np.array([FORBIDDEN * (tag[0] in "IE") for tag in tags], np.float32)
    scores[bounds[1:] - 1] += np.array([FORBIDDEN * (tag[0] in "BI") for tag in tags], np.float32)
    return scores
