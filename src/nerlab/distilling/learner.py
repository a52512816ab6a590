"""The student's weights in PyTorch, and their form in a model file."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from nerlab.corpus.types import Array
from nerlab.student.inputs import NUMBERED_ROWS
from nerlab.student.layers import CODE_SIZE, NARROW, layer_shapes
from nerlab.student.model import pack_codes

CODER_WIDTH = 192
TABLE_STEPS = 100  # a weight of 1 in the table is stored as this whole number


class Learner(torch.nn.Module):  # type: ignore[misc]
    """The `Arithmetic` that keeps gradients.

    A coder squeezes each GloVe vector into a few numbers. Only those are shipped, as the vectors
    themselves would take four times the whole model's size.
    """

    def __init__(self, spellings: int, vector_size: int, tags: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = torch.nn.Parameter(torch.zeros(NUMBERED_ROWS + spellings, NARROW))
        self.table.data[:NUMBERED_ROWS].normal_(0, 0.05)
        self.coder = torch.nn.Sequential(
            torch.nn.Linear(vector_size, CODER_WIDTH),
            torch.nn.ReLU(),
            torch.nn.Linear(CODER_WIDTH, CODE_SIZE),
            torch.nn.Tanh(),
        )
        layers = {name: torch.nn.Linear(*shape) for name, shape in layer_shapes(tags).items()}
        self.layers = torch.nn.ModuleDict(layers)

    def codes(self, vectors: Array) -> Any:
        """With noise as large as the rounding that they will get."""
        exact = self.coder(torch.from_numpy(vectors))
        return exact + (torch.rand_like(exact) - 0.5) / 7.5

    def add_rows(self, rows: Array, totals: Any) -> Any:
        listed = rows >= 0
        starts = np.append(0, listed.sum(axis=1).cumsum()[:-1])
        numbers, starts = torch.from_numpy(rows[listed]), torch.from_numpy(starts)
        return totals + functional.embedding_bag(numbers, self.table, starts, mode="sum")

    def take(self, states: Any, items: Array) -> Any:
        return states.index_select(0, torch.from_numpy(items.ravel()).long())

    def layer(self, name: str, states: Any, places: Array) -> Any:
        kept = (torch.rand_like(states) >= self.dropout) / (1 - self.dropout)
        return self.layers[name](self.take(states * kept, places).view(len(places), -1)).relu()

    def linear(self, name: str, states: Any) -> Any:
        return self.layers[name](states)

    def frozen(self, vectors: Array) -> dict[str, Any]:
        """The table becomes bytes. All states grow by the same factor, which the scores undo."""
        weights, biases = {}, {}
        for name, layer in self.layers.items():
            is_score = name.endswith("scores")
            factor = 1 / TABLE_STEPS if is_score else TABLE_STEPS if name == "code" else 1
            weights[name] = (layer.weight.detach().T * factor).contiguous().numpy()
            biases[name] = (layer.bias.detach() * (1 if is_score else TABLE_STEPS)).numpy()
        with torch.no_grad():
            table = (self.table * TABLE_STEPS).round().clamp(-127, 127).to(torch.int8).numpy()
            codes = pack_codes(self.coder(torch.from_numpy(vectors)).numpy())
        return {"table": table, "codes": codes, "weights": weights, "biases": biases}
