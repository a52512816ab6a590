"""The student: a small network that has learnt from a teacher, and tags with NumPy alone."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Lattice
from nerlab.decoding.transitions import FORBIDDEN, within_sentences
from nerlab.errors import InputError
from nerlab.models.chain import ChainModel
from nerlab.models.distilled.context import Context
from nerlab.models.distilled.inputs import word_inputs
from nerlab.models.distilled.layers import Activations, run_layers, word_states
from nerlab.models.distilled.weights import StudentWeights, unpack_codes
from nerlab.models.distilled.word_cache import WordCache


@dataclass(kw_only=True)
class Student(ChainModel[StudentWeights]):
    """Its `resources` are a lexicon. `training/distilling.py` makes one."""

    state_type = StudentWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        raise InputError("a student needs a teacher's labels; `nerlab distil` makes one")

    @property
    def optional_labels(self) -> list[str]:
        return self.state_.optional_labels

    def to_stored(self) -> dict[str, Any]:
        own = {"architecture": asdict(self.state_.architecture)}
        return {casing: state | own for casing, state in super().to_stored().items()}

    def __getstate__(self) -> dict[str, Any]:
        """Go to a worker without the cache, whose arrays would arrive read-only."""
        return {name: value for name, value in vars(self).items() if name != "word_cache"}

    @cached_property
    def word_cache(self) -> WordCache:
        """Return the cache of words' states and facts."""
        state, lexicon = self.state_, self.resources["words"]

        def describe(words: list[str]) -> tuple[Array, Array]:
            inputs = word_inputs(words, lexicon, state.architecture, state.spellings)
            codes = unpack_codes(state.codes.take(inputs.lexicon_rows, axis=0))
            # In double precision, a state does not depend on which words were new along with it.
            states = word_states(state, inputs.table_rows, codes.astype(float))
            return states.astype(np.float32), inputs.facts

        return WordCache(describe)

    def activations(self, text: FlatText) -> tuple[Activations, Context]:
        """Run the network."""
        states, facts = self.word_cache.look_up(text.words, text.word)
        context = Context(text, self.resources, facts)
        return run_layers(self.state_, states, context), context

    def lattice(self, text: FlatText) -> Lattice:
        return self.lattice_of(*self.activations(text))

    def lattice_of(self, activations: Activations, context: Context) -> Lattice:
        """Return the scores to decode, from what the network gave."""
        if self.state_.architecture.gate is None:
            activations.token_scores[context.names] += activations.name_scores
            lattice = Lattice.whole(activations.token_scores[:-1], context.bounds)
        else:
            lattice = Lattice(context.names[:-1], activations.name_scores[:-1], context.runs)
        within_sentences(lattice.scores, self.state_.tags, lattice.bounds)
        return lattice

    def scores(self, text: FlatText) -> Array:
        lattice, only_outside = self.lattice(text), FORBIDDEN * np.not_equal(self.state_.tags, "O")
        scores = np.tile(only_outside.astype(np.float32), (len(text.word), 1))
        scores[lattice.tokens] = lattice.scores
        return scores
