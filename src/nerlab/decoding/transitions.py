"""Which tag may follow which, as scores, for models that judge each token's tag by itself."""

import numpy as np

from nerlab.corpus.types import Array

FORBIDDEN = -60.0


def legal_transitions(tags: list[str], scheme: str = "BIOES") -> Array:
    """Return scores of shape (tags, next tags): 0 where BIO or BIOES allows the pair."""
    opened = np.array([tag[2:] if tag[0] in "BI" else "" for tag in tags])
    continued = np.array([tag[2:] if tag[0] in "IE" else "" for tag in tags])
    may_stop_anywhere = (continued == "") & (scheme == "BIO")
    return np.where((opened[:, None] == continued) | may_stop_anywhere, 0.0, FORBIDDEN)


def within_sentences(scores: Array, tags: list[str], bounds: Array) -> Array:
    """Change BIOES scores (tokens, tags) so that no entity is open at a sentence's edge."""
    scores[bounds[:-1]] += np.array([FORBIDDEN * (tag[0] in "IE") for tag in tags], np.float32)
    scores[bounds[1:] - 1] += np.array([FORBIDDEN * (tag[0] in "BI") for tag in tags], np.float32)
    return scores
