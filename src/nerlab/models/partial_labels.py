"""Learning from corpora with different types: an `O` rules out only the types that its own has."""

import numpy as np

from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document
from nerlab.models.chain import numbered_tags


def allowed_tags(corpus: list[Document], tags: list[str]) -> Array:
    """Flag the BIOES tags that agree with each token's label, in an array (tokens, tags)."""
    own, numbers = numbered_tags(corpus, "BIOES")
    labelled_types = entity_counts(corpus)
    agrees = [
        [tag == truth or truth == "O" and tag[2:] not in labelled_types for tag in tags]
        for truth in own
    ]
    return np.asarray(np.array(agrees, bool)[numbers])
