"""The student's layers, written once for NumPy, which tags, and PyTorch, which trains.

A word's state is a sum of embeddings, for its spelling and its lexicon columns, plus a projection
of a short code that stands for its GloVe vector. Two narrow residual layers, which are dilated
convolutions, mix in the neighbours. Only possible names then pass three wider layers, which read
the ends of the name, its other mentions in the document, and the names before and after it.
"""

from typing import Any, Protocol

from nerlab.corpus.types import Array
from nerlab.models.distilled.inputs import Inputs

# A layer lays the states at some positions end to end, and multiplies them by its weights.
# Every token goes through the narrow layers, and only a possible name through the wide ones.
NARROW, WIDE = 48, 64
TOKEN_LAYERS: dict[str, tuple[str, ...]] = {"near": ("", "-1", "+1"), "far": ("", "-2", "+2")}
SENTENCE_POSITIONS = ("", "first", "last", "first.-1", "last.+1", "last.+2", "top")
NAME_LAYERS = {
    "story": ("", "previous", "next", "fullest"),
    "company": ("", "-1", "+1", "before", "after"),
}
CODE_SIZE = 12  # numbers of four bits each, which stand for a word's GloVe vector


class Backend(Protocol):
    """The operations that the layers need, from NumPy or from PyTorch."""

    def embedding_sum(self, rows: Array, totals: Any) -> Any:
        """Add to `totals` the embeddings that `rows` (items, columns) lists; -1 is none."""

    def take(self, states: Any, items: Array) -> Any:
        """Return the rows of `states` that `items` lists."""

    def layer(self, name: str, states: Any, positions: Array) -> Any:
        """Join the states at `positions` (items, positions), then apply a linear layer and ReLU."""

    def linear(self, name: str, states: Any) -> Any:
        """Apply the named layer's weights and bias to each row."""


def layer_shapes(tags: int) -> dict[str, tuple[int, int]]:
    """Return each layer's numbers of inputs and outputs."""
    return {
        "code": (CODE_SIZE, NARROW),
        **{name: (len(positions) * NARROW, NARROW) for name, positions in TOKEN_LAYERS.items()},
        "sentence": (len(SENTENCE_POSITIONS) * NARROW, WIDE),
        **{name: (len(positions) * WIDE, WIDE) for name, positions in NAME_LAYERS.items()},
        "token_scores": (NARROW, tags),
        "name_scores": (WIDE, tags),
    }


def tag_scores(inputs: Inputs, codes: Any, backend: Backend) -> Any:
    """Return tag scores of shape (tokens, tags); `codes` is (distinct words + 1, CODE_SIZE)."""
    words = backend.embedding_sum(inputs.word_rows, backend.linear("code", codes))
    tokens = backend.embedding_sum(inputs.token_rows, backend.take(words, inputs.word))
    for name, positions in TOKEN_LAYERS.items():
        tokens += backend.layer(name, tokens, inputs.among_tokens(positions, slice(None)))
    names = backend.layer("sentence", tokens, inputs.among_tokens(SENTENCE_POSITIONS, inputs.names))
    for name, positions in NAME_LAYERS.items():
        names = names + backend.layer(name, names, inputs.among_names(positions))
    scores = backend.linear("token_scores", tokens)
    scores[inputs.names] += backend.linear("name_scores", names)
    return scores[:-1]
