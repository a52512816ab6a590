"""Training a transformer, and tagging with it."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array, Document
from nerlab.decoding.transitions import within_sentences
from nerlab.errors import InputError
from nerlab.models.base import Scores
from nerlab.models.chain import ChainModel
from nerlab.models.transformer.fine_tuning import Schedule, fine_tune
from nerlab.models.transformer.network import DEVICE, TransformerWeights, fast_arithmetic
from nerlab.models.transformer.windows import cut_into_pieces, slide, stack, window_batches

BATCH_PIECES = 768 if DEVICE == "cpu" else 16_384  # a CPU is quickest on what fits in its cache
MAX_EPOCHS = 100


@dataclass(kw_only=True)
class Transformer(ChainModel[TransformerWeights]):
    """A pretrained encoder, fine-tuned. It can resume from files that begin with `checkpoint`."""

    base: str | Path = "FacebookAI/roberta-base"
    epochs: int = 4
    layers: int | None = None  # keep only so many of the base's lowest layers
    frozen_layers: int = 0  # leave so many of the lowest as they are
    checkpoint: str | Path | None = None
    state_type = TransformerWeights
    uses_all_cores = True
    refits = False  # training twice would take too long

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        self.fit_corpora([train])

    def fit_corpora(self, corpora: list[list[Document]]) -> None:
        """Learn from several corpora, each of which may label only some of the types."""
        if not 1 <= self.epochs <= MAX_EPOCHS:
            raise InputError(f"the epochs must be from 1 to {MAX_EPOCHS}, not {self.epochs}")
        if self.frozen_layers < 0 or self.layers is not None and self.layers < 1:
            raise InputError(
                "there must be at least one layer, and no negative number of frozen ones"
            )
        stem = Path(self.checkpoint).expanduser() if self.checkpoint else None
        schedule = Schedule(str(self.base), self.epochs, self.layers, self.frozen_layers)
        self.state_, self.checkpoint_file_ = fine_tune(
            corpora, schedule, self.seed, stem, self.progress
        )

    def validate(self, valid: list[Document]) -> Scores | None:
        """Also delete the checkpoint, now that the last long step is over."""
        scores = super().validate(valid)
        if self.checkpoint and self.checkpoint_file_:
            self.checkpoint_file_.unlink(missing_ok=True)
        return scores

    @classmethod
    def from_stored(cls, stored: dict[str, Any], resources: dict[str, Any]) -> Self:
        model = super().from_stored(stored, resources)
        model.state_.network.eval()  # built now, so that weights which do not fit fail the loading
        return model

    def scores(self, text: FlatText) -> Array:
        state, size = self.state_, self.state_.window
        pieces = cut_into_pieces(text, state.splitter, state.marks)
        documents = pairwise(pieces.bounds.tolist())
        windows = [window for ends in documents for window in slide(*ends, size, size // 6)]
        scores, network = np.zeros((len(text.word), len(state.tags)), np.float32), state.network
        with torch.no_grad(), fast_arithmetic():
            for batch in window_batches(windows, BATCH_PIECES):
                ids, real, token = stack(batch, pieces, state.marks)
                scores[token[token >= 0]] = network(ids, real, token >= 0).cpu().numpy()
        return within_sentences(scores, state.tags, text.bounds)
