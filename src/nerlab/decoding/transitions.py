"""Which tag may follow which, as scores, for models that judge each token's tag by itself."""

from functools import cache

import numpy as np

from nerlab.corpus.types import Array

FORBIDDEN = -60.0


def legal_transitions(tags: list[str], scheme: str = "BIOES") -> Array:
    """Return scores of shape (tags, next tags): 0 where BIO or BIOES allows the pair."""
    opened = np.array([tag[2:] if tag[0] in "BI" else "" for tag in tags])
    continued = np.array([tag[2:] if tag[0] in "IE" else "" for tag in tags])
    may_stop_anywhere = (continued == "") & (scheme == "BIO")
    return np.where((opened[:, None] == continued) | may_stop_anywhere, 0.0, FORBIDDEN)


@cache
def edge_scores(tags: tuple[str, ...]) -> Array:
    """Return the scores that BIOES adds at a sentence's first token, and those at its last."""
    return np.array([[FORBIDDEN * (t[0] in kinds) for t in tags] for kinds in ("IE", "BI")], "f")


def within_sentences(scores: Array, tags: list[str], bounds: Array) -> Array:
    """Change BIOES scores (tokens, tags) so that no entity is open at a sentence's edge."""
    at_first, at_last = edge_scores(tuple(tags))
    scores[bounds[:-1]] += at_first
    scores[bounds[1:] - 1] += at_last
    return scores


def bioes_tags(labels: list[str]) -> list[str]:
    """Return `O`, and then the four tags of each type."""
    return ["O", *(f"{position}-{label}" for label in labels for position in "BIES")]
