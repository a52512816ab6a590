"""What the bundled network knows of names, as features for a CRF that has little to learn from."""

from functools import cached_property

import numpy as np

from nerlab.corpus.flat import FlatText, ranges
from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Decoding
from nerlab.features.keys import Table, find_rows, text_keys
from nerlab.features.surroundings import NOWHERE
from nerlab.features.template_sets import listed_templates
from nerlab.features.templates import Lexicon, TokenFeatures
from nerlab.models.distilled.model import Student
from nerlab.models.distilled.weights import pack_codes, unpack_codes
from nerlab.resources.vectors import Vectors

TRANSFER_TEMPLATES = listed_templates("""
    found_tag, found_place, found_tag@-1, found_tag@+1, found_place case, found_tag found_length,
    word@found_first, word@found_last, suffix3@found_last, shape@found_last, glove256@found_last,
    word@found_first.-1, word@found_last.+1, word@found_first.-1.-1, word@found_last.+1.+1,
    guess@found_last, name_type@found_first""")
GLOVE_WORDS = 100_000
DENSE_SCALE = 2.0  # the length of each vector, beside attributes that count as 1


def unit_rows(matrix: Array) -> Array:
    """Scale each row to a length of one, unless it is all zeros."""
    return np.asarray(matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + np.float32(1e-9)))


def glove_table(vectors: Vectors) -> Table:
    """Index the commonest words' vectors, with four bits for each number."""
    table = vectors.table[:GLOVE_WORDS] - vectors.table[:GLOVE_WORDS].mean(axis=0)
    keys, rows = np.unique(text_keys(vectors.words[:GLOVE_WORDS]), return_index=True)
    return {
        "keys": keys,
        "codes": pack_codes(table / np.abs(table).max(axis=1, keepdims=True))[rows],
    }


class TransferFeatures(TokenFeatures):
    """The usual features, the entities that the network has found, and its states."""

    def __init__(self, text: FlatText, lexicon: Lexicon, network: Student) -> None:
        super().__init__(text, lexicon)
        self.lexicon = lexicon
        self.activations, self.context = network.activations(text)
        lattice = network.lattice_of(self.activations, self.context)
        self.found = found = Decoding(network.state_, lattice)
        tags, (entity, tokens) = network.state_.tags, ranges(found.start, found.end)
        path = np.full(len(text.word), tags.index("O"))
        path[lattice.tokens] = found.path
        first, last = np.full((2, len(path)), NOWHERE)
        first[tokens], last[tokens] = found.start[entity], found.end[entity] - 1
        self.positions |= {"found_first": first, "found_last": last}
        self.tokens |= {
            "found_tag": text_keys(tags)[path],
            "found_place": text_keys(tag[0] for tag in tags)[path],
            "found_length": np.minimum(last - first, 3),
        }

    @cached_property
    def dense(self) -> Array:
        """Return real-valued features, of shape (tokens, features).

        They are the network's states, and the GloVe vectors of the word, of all of its entity's
        words together, and of that entity's last word, which often tells its kind.
        """
        table, found = self.lexicon["glove"], self.found
        rows = find_rows(table["keys"], self.words["lower"])
        vectors = unit_rows(unpack_codes(table["codes"][rows]) * (rows >= 0)[:, None])
        vectors, (entity, tokens) = vectors[self.text.word], ranges(found.start, found.end)
        name_states, lengths = self.activations.name_states[:-1], found.end - found.start
        names = np.zeros((len(vectors), name_states.shape[1]), np.float32)
        names[self.context.names[:-1]] = unit_rows(name_states)
        whole, last = np.zeros((2, *vectors.shape), np.float32)
        whole[tokens] = unit_rows(np.add.reduceat(vectors[tokens], lengths.cumsum() - lengths))[
            entity
        ]
        last[tokens] = vectors[found.end[entity] - 1]
        parts = names, unit_rows(self.activations.token_states[:-1]), vectors, whole, last
        return np.asarray(DENSE_SCALE * np.hstack(parts))
