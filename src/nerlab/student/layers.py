"""The student's layers, written once for NumPy, which tags, and PyTorch, which trains."""

from typing import Any, Protocol

from nerlab.corpus.types import Array
from nerlab.student.inputs import Inputs

# A layer lays the states at some places end to end, and multiplies them by its weights.
# Every token goes through the narrow layers, and only a possible name through the wide ones.
NARROW, WIDE = 48, 64
TOKEN_LAYERS: dict[str, tuple[str, ...]] = {"near": ("", "-1", "+1"), "far": ("", "-2", "+2")}
SENTENCE_PLACES = ("", "first", "last", "first.-1", "last.+1", "last.+2", "top")
NAME_LAYERS = {
    "story": ("", "previous", "next", "fullest"),
    "company": ("", "-1", "+1", "before", "after"),
}
CODE_SIZE = 12  # numbers of four bits each, which stand for a word's GloVe vector


class Arithmetic(Protocol):
    def add_rows(self, rows: Array, totals: Any) -> Any:
        """`totals`, plus the table's rows that each item lists."""

    def take(self, states: Any, items: Array) -> Any: ...

    def layer(self, name: str, states: Any, places: Array) -> Any:
        """The positive part of a linear function of each item's (items, places) states."""

    def linear(self, name: str, states: Any) -> Any: ...


def layer_shapes(tags: int) -> dict[str, tuple[int, int]]:
    return {
        "code": (CODE_SIZE, NARROW),
        **{name: (len(places) * NARROW, NARROW) for name, places in TOKEN_LAYERS.items()},
        "sentence": (len(SENTENCE_PLACES) * NARROW, WIDE),
        **{name: (len(places) * WIDE, WIDE) for name, places in NAME_LAYERS.items()},
        "token_scores": (NARROW, tags),
        "name_scores": (WIDE, tags),
    }


def tag_scores(inputs: Inputs, codes: Any, do: Arithmetic) -> Any:
    """Of (tokens, tags), from the distinct words' codes."""
    words = do.add_rows(inputs.word_rows, do.linear("code", codes))
    tokens = do.add_rows(inputs.token_rows, do.take(words, inputs.word))
    for name, places in TOKEN_LAYERS.items():
        tokens += do.layer(name, tokens, inputs.among_tokens(places, slice(None)))
    names = do.layer("sentence", tokens, inputs.among_tokens(SENTENCE_PLACES, inputs.names))
    for name, places in NAME_LAYERS.items():
        names = names + do.layer(name, names, inputs.among_names(places))
    scores = do.linear("token_scores", tokens)
    scores[inputs.names] += do.linear("name_scores", names)
    return scores[:-1]
