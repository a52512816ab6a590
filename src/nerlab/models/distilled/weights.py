"""A trained student: its stored weights, and the NumPy implementation of its layers."""

from dataclasses import dataclass, field

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Chain
from nerlab.models.distilled.architecture import Architecture

BLOCK_ROWS = 512  # a layer's joined inputs stay in the processor's cache until they are multiplied
# The two numbers from -1 to 1 that each byte of a code stands for.
CODE_LEVELS = np.array([divmod(byte, 16) for byte in range(256)], np.float32) / np.float32(7.5) - 1


def pack_codes(codes: Array) -> Array:
    """Quantise numbers from -1 to 1 to sixteen levels, two to a byte."""
    levels = np.rint((codes + 1) * 7.5).astype(np.uint8)
    return np.asarray(levels[:, 0::2] << 4 | levels[:, 1::2])


def unpack_codes(packed: Array) -> Array:
    """Undo `pack_codes`, to the nearest level."""
    return np.asarray(CODE_LEVELS.take(packed, axis=0).reshape(len(packed), 2 * packed.shape[1]))


@dataclass
class StudentWeights(Chain):
    """The trained network, which is also the NumPy `Backend` that runs it."""

    architecture: Architecture
    spellings: Array  # the sorted keys of those that have a row in the table
    table: Array  # embeddings, as bytes; the last row is zeros
    codes: Array  # for each of the lexicon's words, packed
    weights: dict[str, Array]  # by layer
    biases: dict[str, Array]
    optional_labels: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Refuse weights that do not fit their description, which a file holds as a dict."""
        if isinstance(self.architecture, dict):
            self.architecture = Architecture(**self.architecture)
        rows = self.architecture.first_rows["spellings"] + len(self.spellings) + 1
        shapes = {name: list(weights.shape) for name, weights in self.weights.items()}
        wanted = self.architecture.layer_shapes(*self.widths, len(self.tags))
        if len(self.table) != rows or shapes != wanted:
            raise ValueError("the weights do not fit the network")

    @property
    def widths(self) -> tuple[int, int, int]:
        """Return the sizes of a code, of a token's state and of a name's."""
        return 2 * self.codes.shape[1], self.table.shape[1], len(self.weights["name_scores"])

    def embedding_sum(self, rows: Array, totals: Array) -> Array:
        """Add the listed embeddings, which are whole numbers; later layers undo their scale."""
        totals += self.table.take(rows, axis=0).sum(axis=0, dtype=np.int16)
        return totals

    def layer(self, name: str, states: Array, positions: Array) -> Array:
        if len(positions) > BLOCK_ROWS:
            starts = range(0, len(positions), BLOCK_ROWS)
            return np.concatenate(
                [self.layer(name, states, positions[at : at + BLOCK_ROWS]) for at in starts]
            )
        result = self.linear(name, states.take(positions, axis=0).reshape(len(positions), -1))
        return np.asarray(np.maximum(result, 0, out=result))

    def linear(self, name: str, states: Array) -> Array:
        result = states.dot(self.weights[name])
        result += self.biases[name]
        return np.asarray(result)

    def group_means(self, states: Array, order: Array, bounds: Array) -> Array:
        sizes = bounds[1:] - bounds[:-1]
        if len(sizes) < len(order):
            rows, sizes = order[(sizes > 1).repeat(sizes)], sizes[sizes > 1]  # most are alone
            means = np.add.reduceat(states.take(rows, axis=0), sizes.cumsum() - sizes)
            means /= sizes[:, None].astype(np.float32)
            states[rows] = means.repeat(sizes, axis=0)
        return states

    def to_numpy(self, values: Array) -> Array:
        return values
