"""A pretrained encoder with one linear layer on top, and the hardware that it runs on."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from tokenizers import Tokenizer
from transformers.initialization import no_init_weights

from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Chain
from nerlab.decoding.transitions import legal_transitions
from nerlab.errors import InputError

LONGEST_WINDOW = 256  # pieces; about nine sentences of news
DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Tell whether the hardware has bfloat16; emulated, it is slower than 32 bits."""
    if DEVICE == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    abilities = torch.cpu.get_capabilities()
    return DEVICE == "cpu" and any(map(abilities.get, ("avx512_bf16", "amx_bf16")))


def fast_arithmetic() -> Any:
    """Return a context in which PyTorch uses bfloat16, if the hardware has it."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=has_bfloat16())


class Network(torch.nn.Module):  # type: ignore[misc]
    """A pretrained encoder with one linear layer on top."""

    def __init__(self, encoder: Any, tags: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, torch.nn.Linear(encoder.config.hidden_size, tags)
        self.to(DEVICE)

    def forward(self, ids: Array, real: Array, answered: Array) -> Any:
        """Return log probabilities of shape (answered pieces, tags)."""
        pieces, mask, wanted = (torch.from_numpy(a).to(DEVICE) for a in (ids, real, answered))
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state[wanted]
        with torch.autocast(DEVICE, enabled=False):
            return self.head(states.float()).log_softmax(-1)

    def weights(self) -> dict[str, Array]:
        """Return the weights in 16 bits, which halves the file."""
        return {name: w.cpu().half().numpy() for name, w in self.state_dict().items()}


@dataclass
class TransformerWeights(Chain):
    """All that is needed to run the network again, with no download and no foreign code."""

    config: dict[str, Any]
    tokenizer: Array  # the bytes of its JSON
    marks: dict[str, Any]  # the ids of the "opening", "closing", "padding" and "unknown" pieces
    window: int  # in pieces
    weights: dict[str, Array]

    @cached_property
    def splitter(self) -> Any:
        """Return the tokenizer that cuts words into pieces."""
        tokenizer = Tokenizer.from_str(self.tokenizer.tobytes().decode())
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text is only text
        return tokenizer

    @cached_property
    def network(self) -> Network:
        """Return the network with these weights, ready to tag."""
        settings = {k: v for k, v in self.config.items() if "implementation" not in k}
        config = transformers.AutoConfig.for_model(**settings)
        with no_init_weights():  # drawing them at random would take longer than loading ours
            encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)
        network = Network(encoder, len(self.tags))
        try:
            network.load_state_dict({n: torch.from_numpy(w) for n, w in self.weights.items()})
        except RuntimeError:
            raise ValueError("the weights do not fit the network") from None
        if has_bfloat16():
            encoder.bfloat16()
        network.eval()
        return network


def fetch_base(base: str, tags: list[str]) -> tuple[Any, TransformerWeights]:
    """Load the encoder with this name or in this folder, and a state that lacks only weights."""
    transformers.logging.set_verbosity_error()  # it would list the pretraining head as unused
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
        config = transformers.AutoConfig.from_pretrained(base, trust_remote_code=False)
        # Dropout inside attention would double the time of a step on a CPU.
        config.update({key: 0.0 for key in config.to_dict() if re.search("att.*drop", key)})
        encoder = transformers.AutoModel.from_pretrained(
            base, config=config, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
    except (OSError, SafetensorError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot open the pretrained model {base}: {cause}") from None
    if encoder.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"{base} is not an encoder with a tokenizer.json, as BERT and RoBERTa are")
    example = tokenizer("a", return_special_tokens_mask=True)
    ids, own = example["input_ids"], np.flatnonzero(np.equal(example["special_tokens_mask"], 0))
    marks = {
        "opening": ids[: own[0]],
        "closing": ids[own[-1] + 1 :],
        "padding": tokenizer.pad_token_id or 0,
        "unknown": tokenizer.unk_token_id or 0,
    }
    places = getattr(encoder.config, "max_position_embeddings", 0)
    room = places - len(ids) - 2  # RoBERTa leaves two places unused
    return encoder, TransformerWeights(
        tags,
        legal_transitions(tags),
        # Keys that begin with `_` hold the base's path, and are no part of the architecture.
        config={k: v for k, v in encoder.config.to_dict().items() if not k.startswith("_")},
        tokenizer=np.frombuffer(tokenizer.backend_tokenizer.to_str().encode(), np.uint8),
        marks=marks,
        window=min(room, LONGEST_WINDOW) if room > 0 else LONGEST_WINDOW,
        weights={},
    )
