"""Using Wikipedia's links to settle the teacher's doubts about where a name begins and ends."""

import numpy as np

from nerlab.corpus.flat import flatten, plain_spelling
from nerlab.corpus.tokens import tokenise
from nerlab.models.distilled.examples import Example
from nerlab.training.teacher_labels import as_examples

LINK_BONUS = 2.0  # on the log scale, at each token of a linked name


def with_link_boundaries(example: Example, anchors: list[str], tags: list[str]) -> Example:
    """Favour, at the first mention of each link's text, one entity of any type over just that."""
    words = [word for sentence in example.document for word in sentence.words]
    scores = np.log(example.targets.astype(np.float32) + 1e-8)
    bonus = {position: LINK_BONUS * np.char.startswith(tags, position) for position in "BIE"}
    for name in ([*map(plain_spelling, tokenise(anchor))] for anchor in anchors):
        if len(name) > 1 and name[0][0].isupper() and name[-1][0].isupper() and "," not in name:
            starts = (at for at in range(len(words)) if words[at : at + len(name)] == name)
            if (start := next(starts, None)) is not None:
                for token, position in enumerate(f"B{'I' * (len(name) - 2)}E", start):
                    scores[token] += bonus[position]
    return as_examples(flatten([example.document]), scores, tags)[0]
