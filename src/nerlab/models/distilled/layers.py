"""The student's layers, written once for NumPy, which tags, and PyTorch, which trains."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from nerlab.corpus.types import Array
from nerlab.models.distilled.architecture import Architecture
from nerlab.models.distilled.context import Context
from nerlab.models.distilled.inputs import NO_ROW


class Backend(Protocol):
    """The operations that the layers need, from NumPy or from PyTorch."""

    architecture: Architecture

    def embedding_sum(self, rows: Array, totals: Any) -> Any:
        """Add to `totals` the embeddings that `rows` (columns, items) lists."""

    def layer(self, name: str, states: Any, positions: Array) -> Any:
        """Join the states at `positions` (items, positions), then apply a linear layer and ReLU."""

    def linear(self, name: str, states: Any) -> Any:
        """Apply the named layer's weights and bias to each row."""

    def group_means(self, states: Any, order: Array, bounds: Array) -> Any:
        """Replace each row by the mean of its group; a group is a stretch of `order`."""

    def to_numpy(self, values: Any) -> Array:
        """Return the values, without their gradients."""


class Activations(NamedTuple):
    """What the layers give. The rows of the last two are those of `Context.names`."""

    token_states: Any
    token_scores: Any
    name_states: Any
    name_scores: Any


def word_states(backend: Backend, table_rows: Array, codes: Any) -> Any:
    """Return each word's state, which does not depend on its context."""
    return backend.embedding_sum(table_rows, backend.linear("code", codes))


def run_layers(
    backend: Backend, tokens: Any, context: Context, known_names: Array | None = None
) -> Activations:
    """Run the network on its words' states, a row for each token and one for the unreal token.

    In training, the tokens that are flagged as `known_names` always pass the gate.
    """
    design = backend.architecture
    columns = list(map(context.column, design.token_columns))
    rows = np.full((len(columns), len(tokens)), NO_ROW)
    rows[:, :-1] = design.table_rows("token", columns)
    tokens = backend.embedding_sum(rows, tokens)
    for name, positions in design.token_layers.items():
        tokens += backend.layer(name, tokens, context.follow(positions, slice(None)))
    token_scores = backend.linear("token_scores", tokens)

    if design.gate is None:
        chosen = context.capitalised()
    else:
        chosen = backend.to_numpy(token_scores)[:-1, 0] > design.gate
    context.choose_names(chosen if known_names is None else chosen | known_names)
    (entry, positions), *later_layers = design.name_layers.items()
    names = backend.layer(entry, tokens, context.follow(positions, context.names))
    for name, positions in later_layers:
        among_names = context.name_number[context.follow(positions, context.names)]
        change = backend.layer(name, names, among_names)
        if name in design.pools:
            change = backend.group_means(change, *context.groups(design.pools[name]))
        names = names + change
    return Activations(tokens, token_scores, names, backend.linear("name_scores", names))
