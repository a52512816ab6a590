"""Tagging with a fine-tuned transformer."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.models.bioes import within_sentences
from nerlab.models.chain import ChainTagger
from nerlab.transformer.network import DEVICE, fast_arithmetic, restore_network
from nerlab.transformer.windows import by_length, cut_into_pieces, slide, stack

BATCH_PIECES = 768 if DEVICE == "cpu" else 16_384  # a CPU is quickest on what fits in its cache


def open_tokenizer(learned: dict[str, Any]) -> Any:
    tokenizer = Tokenizer.from_str(learned["tokenizer"].tobytes().decode())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text is only text
    return tokenizer


@dataclass
class TransformerTagger(ChainTagger):
    def __post_init__(self) -> None:
        self.network, self.tokenizer = restore_network(self.learned), open_tokenizer(self.learned)

    def scores(self, text: FlatText) -> Array:
        tags, marks, size = (self.learned[key] for key in ("tags", "marks", "window"))
        pieces = cut_into_pieces(text, self.tokenizer, marks)
        documents = pairwise(pieces.bounds.tolist())
        windows = [window for ends in documents for window in slide(*ends, size, size // 6)]
        scores = np.zeros((len(text.word), len(tags)), np.float32)
        with torch.no_grad(), fast_arithmetic():
            for batch in by_length(windows, BATCH_PIECES):
                ids, real, token = stack(batch, pieces, marks)
                scores[token[token >= 0]] = self.network(ids, real, token >= 0).cpu().numpy()
        return within_sentences(scores, tags, text.bounds)
