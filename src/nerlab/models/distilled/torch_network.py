"""PyTorch implementation of the student's layers, used for training."""

from typing import Any, Self

import numpy as np
import torch
from torch.nn import functional

from nerlab.corpus.flat import owners
from nerlab.corpus.types import Array
from nerlab.decoding.transitions import legal_transitions
from nerlab.features.keys import find_rows
from nerlab.models.distilled.architecture import Architecture
from nerlab.models.distilled.inputs import NO_ROW
from nerlab.models.distilled.weights import StudentWeights, pack_codes, unpack_codes

ENCODER_WIDTH = 256
TABLE_STEPS = 100  # a weight of 1 in the table is stored as this whole number


class LearntCodes(torch.nn.Module):  # type: ignore[misc]
    """Squeezes what is known of each word into a few numbers, which alone are shipped."""

    def __init__(self, knowledge: Array, size: int) -> None:
        super().__init__()
        self.knowledge, self.size = knowledge, size
        self.encoder = torch.nn.Sequential(
            torch.nn.Linear(knowledge.shape[1], ENCODER_WIDTH),
            torch.nn.ReLU(),
            torch.nn.Linear(ENCODER_WIDTH, size),
            torch.nn.Tanh(),
        )

    def forward(self, rows: Array) -> Any:
        """Encode some of the lexicon's words, with noise as large as the rounding to come."""
        exact = self.encoder(torch.from_numpy(self.knowledge[rows]).float())
        return exact + (torch.rand_like(exact) - 0.5) / 7.5

    def packed(self) -> Array:
        """Return every word's code."""
        with torch.no_grad():
            blocks = torch.from_numpy(self.knowledge).split(10_000)
            return pack_codes(torch.cat([self.encoder(block.float()) for block in blocks]).numpy())


class FixedCodes(torch.nn.Module):  # type: ignore[misc]
    """The codes that another student has learnt."""

    def __init__(self, codes: Array) -> None:
        super().__init__()
        self.codes, self.size = codes, 2 * codes.shape[1]

    def forward(self, rows: Array) -> Any:
        """Return the codes of some of the lexicon's words."""
        return torch.from_numpy(unpack_codes(self.codes[rows]))

    def packed(self) -> Array:
        """Return every word's code."""
        return self.codes


def stored_scales(layer: str) -> tuple[float, float]:
    """Return the factors for a layer's weights and bias: stored states grow with the table."""
    if layer.endswith("scores"):
        return 1 / TABLE_STEPS, 1
    return TABLE_STEPS if layer == "code" else 1, TABLE_STEPS


class TorchNetwork(torch.nn.Module):  # type: ignore[misc]
    """The `Backend` that keeps gradients. `widths` are those of a token's state and a name's."""

    def __init__(
        self,
        architecture: Architecture,
        tags: list[str],
        spellings: Array,
        codes: LearntCodes | FixedCodes,
        widths: tuple[int, int],
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.architecture, self.tags, self.spellings = architecture, tags, spellings
        self.codes, self.dropout = codes, dropout
        self.first_spelling = architecture.first_rows["spellings"]
        self.table = torch.nn.Parameter(
            torch.zeros(self.first_spelling + len(spellings), widths[0])
        )
        self.table.data[: self.first_spelling].normal_(0, 0.05)
        shapes = architecture.layer_shapes(codes.size, *widths, len(tags))
        self.layers = torch.nn.ModuleDict({n: torch.nn.Linear(*s) for n, s in shapes.items()})

    def embedding_sum(self, rows: Array, totals: Any) -> Any:
        listed = rows.T != NO_ROW
        starts = np.append(0, listed.sum(axis=1).cumsum()[:-1])
        numbers, starts = torch.from_numpy(rows.T[listed]), torch.from_numpy(starts)
        return totals + functional.embedding_bag(numbers, self.table, starts, mode="sum")

    def take(self, states: Any, items: Array) -> Any:
        """Return the rows of `states` that `items` lists."""
        return states.index_select(0, torch.from_numpy(items.ravel() % len(states)).long())

    def layer(self, name: str, states: Any, positions: Array) -> Any:
        kept = (torch.rand_like(states) >= self.dropout) / (1 - self.dropout)
        joined = self.take(states * kept, positions).view(len(positions), -1)
        return self.layers[name](joined).relu()

    def linear(self, name: str, states: Any) -> Any:
        return self.layers[name](states)

    def group_means(self, states: Any, order: Array, bounds: Array) -> Any:
        sizes = np.diff(bounds)
        group = owners(sizes)[order.argsort()]
        sums = torch.zeros(len(sizes), states.shape[1]).index_add(
            0, torch.from_numpy(group), states
        )
        return self.take(sums / torch.from_numpy(sizes[:, None]), group)

    def to_numpy(self, values: Any) -> Array:
        return np.asarray(values.detach().numpy())

    @classmethod
    def like(cls, other: StudentWeights, tags: list[str], spellings: Array, seed: int) -> Self:
        """Return a network that starts as another student, with its codes."""
        torch.manual_seed(seed)
        network = cls(
            other.architecture, tags, spellings, FixedCodes(other.codes), other.widths[1:]
        )
        network.start_from(other)
        return network

    def start_from(self, other: StudentWeights) -> None:
        """Take the weights of a student of the same design, but for tags that it does not have."""
        rows = find_rows(other.spellings, self.spellings)
        rows = np.where(rows == NO_ROW, NO_ROW, rows + self.first_spelling)
        table = other.table[np.append(np.arange(self.first_spelling), rows)]
        self.table.data[:] = torch.from_numpy(table / TABLE_STEPS)
        for name, layer in self.layers.items():
            weight_scale, bias_scale = stored_scales(name)
            weight = torch.from_numpy(other.weights[name].T / weight_scale)
            bias = torch.from_numpy(other.biases[name] / bias_scale)
            own = theirs = list(range(len(bias)))
            if name == "name_scores":
                known = [tag.upper() for tag in other.tags]
                own = [index for index, tag in enumerate(self.tags) if tag.upper() in known]
                theirs = [known.index(self.tags[index].upper()) for index in own]
            layer.weight.data[own], layer.bias.data[own] = weight[theirs], bias[theirs]

    def export(self) -> StudentWeights:
        """Return the weights as they are stored, with the table quantised to bytes."""
        weights, biases = {}, {}
        for name, layer in self.layers.items():
            weight_scale, bias_scale = stored_scales(name)
            weights[name] = (layer.weight.detach().T * weight_scale).contiguous().numpy()
            biases[name] = (layer.bias.detach() * bias_scale).numpy()
        table = (self.table.detach() * TABLE_STEPS).round().clamp(-127, 127).to(torch.int8).numpy()
        return StudentWeights(
            self.tags,
            legal_transitions(self.tags),
            self.architecture,
            self.spellings,
            np.pad(table, [(0, 1), (0, 0)]),
            self.codes.packed(),
            weights,
            biases,
        )
